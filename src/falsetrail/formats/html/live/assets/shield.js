// Draws the values in text that a script made. The script's own nodes stay where they are, empty,
// and ours follow them, so whatever it does to its nodes next still works.

const NOT_DRAWABLE = new Set("script style title textarea select datalist noscript svg math".split(" "));
const EDITABLE = "[contenteditable]:not([contenteditable=false])";
const WAITING = "ft-live ";
const CONTROL = "a,button,summary";
const LINKS = ["a", "area"];
const SPOKEN = {
  alt: "ariaLabelledByElements",
  "aria-label": "ariaLabelledByElements",
  title: "ariaDescribedByElements",
  "aria-description": "ariaDescribedByElements",
};
const ATTRIBUTES = ["href", "content", ...Object.keys(SPOKEN)];
const { words, waits } = site;
// For each text node that we emptied, and for the nodes that we put after it, their run.
const runs = new Map();
// By the number in our markup. A script that copies the markup copies the number.
const taken = [];
const undrawn = new Set();
const marked = new Map();
const made = new WeakSet();

// No box of their own, so that the site's layout and its universal rules do not see them.
const BOXLESS = ":host,span,span::before{all:unset!important;display:contents!important;pointer-events:none!important}";

// Generated content in a closed root is seen and spoken, yet is in no node and no attribute.
// Without the alternative text, a number among right-to-left words is spoken backwards.
const draw = (hosts) => {
  const rules = hosts.map(({ className }, index) => {
    const text = taken[className].replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `);
    return `.v${index}::before{content:"${text}"!important;content:"${text}"/"${text}"!important}`;
  });
  const sheets = [new CSSStyleSheet()];
  sheets[0].replaceSync(BOXLESS + rules.join(""));
  hosts.forEach((host, index) => {
    const root = host.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = sheets;
    // Chromium overlooks boxless generated text when it places a new node before it, and puts the
    // node after it. An invisible character of real text gives it something to find.
    root.append(
      Object.assign(document.createElement("span"), { ariaHidden: true, textContent: "\u2063" }),
      Object.assign(document.createElement("span"), { className: `v${index}` }));
  });
};

const standIn = (text, kind, parent, hosts) => {
  const host = document.createElement("ft-d");
  made.add(host);
  host.className = taken.push(text) - 1;
  if (!waits) host.textContent = words[kind], hosts.push(host);
  else {
    const label = site.show[kind];
    host.append(parent.closest?.(CONTROL) ? label
      : Object.assign(document.createElement("a"), { href: "", role: "button", textContent: label }));
    host.dataset.ftShow = "";
  }
  return host;
};

const neutral = (text, found, bare) => {
  for (const { start, end, kind } of found.reverse())
    text = text.slice(0, start) + (bare ? "" : words[kind]) + text.slice(end);
  return text;
};

// A run is text nodes side by side. It is emptied at once, and drawn when its turn comes. Until
// then a comment keeps its number, in case a script copies the markup.
const hold = (run) => {
  for (const node of run.nodes) runs.set(node, run), node.data = "";
  const comment = run.ours[0] = new Comment(WAITING + (taken.push(run.text) - 1));
  runs.set(comment, run);
  run.nodes[run.nodes.length - 1].after(comment);
  undrawn.add(run);
};

const drawRuns = (most) => {
  const hosts = [];
  for (const run of undrawn) {
    if (hosts.length >= most) break;
    undrawn.delete(run);
    const { ours: [comment], text, found } = run, parts = [];
    if (!comment.isConnected) { release(run); continue; }
    let done = 0;
    for (let { start, end, kind } of found) {
      // A space alone between two drawn values would not be spoken.
      if (done && !waits && !text.slice(done, start).trim()) start = done;
      if (start > done) parts.push(new Text(text.slice(done, start)));
      parts.push(standIn(text.slice(start, done = end), kind, comment.parentNode, hosts));
    }
    if (done < text.length) parts.push(new Text(text.slice(done)));
    for (const part of run.ours = parts) runs.set(part, run);
    runs.delete(comment);
    comment.replaceWith(...parts);
  }
  if (hosts.length) draw(hosts);
};

// Structured data is for machines, so nothing need be drawn in it.
const holdData = (node) => {
  const found = find(node.data);
  if (!found.length) return;
  const run = { nodes: [node], texts: [node.data], ours: [], wrote: neutral(node.data, found, true) };
  runs.set(node, run);
  node.data = run.wrote;
};

const release = (run) => {
  run.nodes.forEach((node, index) => {
    if (node.data == (run.wrote ?? "")) node.data = run.texts[index];
    runs.delete(node);
  });
  for (const node of run.ours) runs.delete(node), node.remove();
  undrawn.delete(run);
  return run.nodes;
};

const holdAttributes = (element, names) => {
  if (names.includes("data-ft-live") && !marked.has(element)) releaseAttributes(element);
  for (const name of names) {
    if (!ATTRIBUTES.includes(name) && (!name.startsWith("data-") || name.startsWith("data-ft-"))) continue;
    const value = element.getAttribute(name), isLink = name == "href";
    // A script may still need its data, and the browser a file's address.
    if (!value || (isLink ? !LINKS.includes(element.localName) : /^\s*[[{]/.test(value))) continue;
    const text = isLink && value.includes("%") ? unescape(value) : value, found = find(text);
    if (!found.length) continue;
    if (!mayChange(element)) return postpone(element);
    // The scheme stays, for the site's rules about `[href^="mailto:"]`.
    const wrote = isLink ? /^\s*(?:mailto|tel|sms):|/i.exec(value)[0] : neutral(text, found);
    if (!marked.has(element)) {
      marked.set(element, []);
      element.setAttribute("data-ft-live", taken.push(marked.get(element)) - 1);
    }
    marked.get(element).push({ name, value, wrote });
    element.setAttribute(name, wrote);
    if (!isLink && !waits && name in SPOKEN) lend(element, name, value);
  }
};

// What was spoken from an attribute is lent by an element that keeps it out of the DOM.
const lend = (element, attribute, text) => {
  const isName = attribute == "title" && element.matches(CONTROL) && !element.ariaLabel && !element.textContent.trim();
  const relation = isName ? SPOKEN.alt : SPOKEN[attribute];
  if (element[relation] !== null) return;
  const lender = document.createElement("ft-d");
  made.add(lender);
  lender.ariaHidden = lender.hidden = true;
  document.documentElement.appendChild(lender).attachInternals().ariaLabel = text;
  element[relation] = [lender];
  marked.get(element).push({ lender, relation });
};

const releaseAttributes = (element) => {
  const held = taken[element.getAttribute("data-ft-live")];
  for (const { name, value, wrote, lender, relation } of Array.isArray(held) ? held : []) {
    if (lender) element[relation] = null, lender.remove();
    else if (element.getAttribute(name) == wrote) element.setAttribute(name, value);
  }
  element.removeAttribute("data-ft-live");
  marked.delete(element);
};

const releaseIn = (root) => {
  for (const run of undrawn) if (root.contains(run.nodes[0])) release(run);
  for (const node of root.querySelectorAll("ft-d")) if (runs.has(node)) release(runs.get(node));
  for (const node of [root, ...root.querySelectorAll("[data-ft-live]")]) releaseAttributes(node);
};

const releaseAll = () => {
  for (const run of runs.values()) {
    const control = waits && run.ours.find((node) => node.matches?.(":focus-within"))?.firstElementChild;
    if (!control) { release(run); continue; }
    // A screen reader is on this node, so it becomes the value until the focus moves on.
    for (const host of run.ours.filter((node) => made.has(node)))
      (host.firstElementChild ?? host).textContent = taken[host.className], delete host.dataset.ftShow;
    control.tabIndex = -1;
    control.removeAttribute("href");
    control.removeAttribute("role");
    control.onblur = () => control == control.getRootNode().activeElement || release(run);
  }
  for (const element of marked.keys()) releaseAttributes(element);
};

// All the text under `roots` is searched as one, so that a value may span elements.
const shield = (roots) => {
  const all = [];
  let text = "";
  const gather = (node) => {
    const run = { nodes: [], texts: [], text: "", start: text.length, found: [], ours: [] };
    for (let type; (type = node?.nodeType) == 3 || type == 8; node = node.nextSibling) {
      if (runs.has(node)) continue;
      let { data } = node;
      if (type == 8) {
        if (!data.startsWith(WAITING)) continue;
        node.replaceWith(node = new Text(data = taken[data.slice(WAITING.length)] ?? ""));
      }
      run.nodes.push(node), run.texts.push(data), run.text += data;
    }
    if (run.text) all.push(run), text += run.text + "\0";
    return node;
  };
  const walk = (element, isDrawable) => {
    const name = element.localName;
    if (name == "script" && element.type == "application/ld+json" && element.firstChild)
      mayChange(element) ? holdData(element.firstChild) : postpone(element);
    if (name == "ft-d") return;
    const { shadowRoot } = element;
    if (shadowRoot) watch(shadowRoot) && walk(shadowRoot, isDrawable);
    else if (name?.includes("-")) awaitRoot(element);
    if (element.hasAttributes?.()) {
      const names = element.getAttributeNames();
      holdAttributes(element, names);
      if (names.includes("contenteditable")) isDrawable &&= !element.matches(EDITABLE);
    }
    isDrawable &&= !NOT_DRAWABLE.has(name);
    for (let node = element.firstChild; node; ) {
      const type = node.nodeType;
      if (type == 1) walk(node, isDrawable);
      node = (type == 3 || type == 8) && isDrawable ? gather(node) : node.nextSibling;
    }
  };
  const gathered = new Set(), drawable = new Map();
  for (let node of roots) {
    const parent = node.parentNode;
    if (!drawable.has(parent)) drawable.set(parent, !parent?.closest?.([...NOT_DRAWABLE, EDITABLE]));
    if (node.nodeType != 3) walk(node, drawable.get(parent));
    else if (parent.localName == "script") walk(parent);
    else if (drawable.get(parent)) {
      while ([3, 8].includes(node.previousSibling?.nodeType)) node = node.previousSibling;
      if (!gathered.has(node)) gathered.add(node), gather(node);
    }
  }

  const values = find(text);
  let next = 0;
  for (const run of all) {
    const end = run.start + run.text.length;
    while (values[next]?.end <= run.start) next++;
    if (!(values[next]?.start < end)) continue;
    for (let at = next; values[at]?.start < end; at++) run.found.push({
      start: Math.max(values[at].start - run.start, 0),
      end: Math.min(values[at].end, end) - run.start,
      kind: values[at].kind,
    });
    if (!site.roots || mayChange(run.nodes[0].parentNode)) hold(run);
    else postpone(run.nodes[0].parentNode);
  }
};

// A copy of our markup, as `innerHTML +=` or a router's cache makes, draws nothing. It becomes text.
customElements.define("ft-d", class extends HTMLElement {
  connectedCallback() {
    if (made.has(this) || !this.parentNode || typeof taken[this.className] != "string") return;
    const link = this.closest("[data-ft-live]");
    if (link && !marked.has(link)) releaseAttributes(link);
    this.replaceWith(taken[this.className]);
  }
});
