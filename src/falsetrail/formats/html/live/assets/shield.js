// Draws the values in text that a script made. The script's own nodes stay where they are, empty,
// and ours follow them, so whatever it does to its nodes next still works.

const NOT_DRAWABLE = new Set("script style title textarea select datalist noscript svg math".split(" "));
const EDITABLE = "[contenteditable]:not([contenteditable=false])";
const WAITING = "ft-live ";
const CONTROL = "a,button,summary";
const ATTRIBUTES = ["href", "title", "alt", "aria-label", "aria-description", "content"];
const { words, waits } = site;
// For each text node that we emptied, and for the element that we put after it, their run.
const runs = new Map();
// By the number in our markup. A script that copies the markup copies the number.
const taken = [];
const undrawn = new Set();
const marked = new Set();
const lenders = new Map();
const made = new WeakSet();

const sheetOf = (rules) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  return sheet;
};
const UNSTYLED = "{all:unset!important;pointer-events:none!important}";
const wrapperSheet = sheetOf(waits ? "ft-t,ft-d{all:unset!important}" : `ft-t${UNSTYLED}`);

// Generated content in a closed root is seen and spoken, yet is in no node and no attribute.
const draw = (hosts) => {
  const rules = hosts.map(({ className }, index) => `.v${index}::before{content:"${
    taken[className].replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"}`);
  const sheets = [sheetOf(`:host${UNSTYLED}${rules.join("")}`)];
  hosts.forEach((host, index) => {
    const root = host.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = sheets;
    root.appendChild(document.createElement("span")).className = `v${index}`;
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
  run.texts = run.nodes.map((node) => node.data);
  for (const node of run.nodes) runs.set(node, run), node.data = "";
  run.ours = new Comment(WAITING + (taken.push(run.text) - 1));
  runs.set(run.ours, run);
  run.nodes[run.nodes.length - 1].after(run.ours);
  undrawn.add(run);
};

// One element takes a run's place: in a flex row it is one item.
const drawRuns = (most) => {
  const hosts = [];
  for (const run of undrawn) {
    if (hosts.length >= most) break;
    undrawn.delete(run);
    const { ours: comment, text, found } = run, parts = [];
    let done = 0;
    for (const { start, end, kind } of found) {
      if (start > done) parts.push(text.slice(done, start));
      parts.push(standIn(text.slice(start, done = end), kind, comment.parentNode, hosts));
    }
    if (done < text.length) parts.push(text.slice(done));
    run.ours = parts[0];
    if (parts.length > 1) (run.ours = document.createElement("ft-t")).append(...parts);
    runs.set(run.ours, run);
    runs.delete(comment);
    comment.replaceWith(run.ours);
  }
  if (hosts.length) draw(hosts);
};

// Structured data is for machines, so nothing need be drawn in it.
const holdData = (node) => {
  const found = find(node.data);
  if (!found.length) return;
  const run = { nodes: [node], texts: [node.data], wrote: neutral(node.data, found, true) };
  runs.set(node, run);
  node.data = run.wrote;
};

const release = (run) => {
  run.nodes.forEach((node, index) => {
    if (node.data == (run.wrote ?? "")) node.data = run.texts[index];
    runs.delete(node);
  });
  runs.delete(run.ours);
  undrawn.delete(run);
  run.ours?.remove();
  return run.nodes;
};

const holdAttributes = (element) => {
  if (element.hasAttribute("data-ft-live") && !marked.has(element)) releaseAttributes(element);
  for (const name of element.getAttributeNames()) {
    if (!ATTRIBUTES.includes(name) && (!name.startsWith("data-") || name.startsWith("data-ft-"))) continue;
    const value = element.getAttribute(name), isLink = name == "href";
    // A script may still need its data, and the browser a file's address.
    if (value.length < 6 || (isLink ? !/^a(rea)?$/.test(element.localName) : /^\s*[[{]/.test(value))) continue;
    const text = isLink && value.includes("%") ? unescape(value) : value, found = find(text);
    if (!found.length || !mayChange(element)) { if (found.length) postpone(element); continue; }
    // The scheme stays, for the site's rules about `[href^="mailto:"]`.
    const wrote = isLink ? /^\s*(mailto|tel|sms):|/i.exec(value)[0] : neutral(text, found);
    const number = taken.push([...taken[element.getAttribute("data-ft-live")] ?? [], { name, value, wrote }]);
    element.setAttribute("data-ft-live", number - 1);
    element.setAttribute(name, wrote);
    marked.add(element);
    if (!waits && (name == "aria-label" || name == "alt" ||
      (name == "title" && element.matches(CONTROL) && !element.ariaLabel &&
        !element.textContent.trim()))) lendName(element, value);
  }
};

// A name that came from an attribute is lent by an element that keeps it out of the DOM.
const lendName = (element, name) => {
  if (element.ariaLabelledByElements !== null) return;
  const lender = document.createElement("ft-d");
  made.add(lender);
  lender.ariaHidden = lender.hidden = true;
  document.documentElement.appendChild(lender).attachInternals().ariaLabel = name;
  element.ariaLabelledByElements = [lender];
  lenders.set(element, lender);
};

const releaseAttributes = (element) => {
  for (const { name, value, wrote } of taken[element.getAttribute("data-ft-live")] ?? [])
    if (name && element.getAttribute(name) == wrote) element.setAttribute(name, value);
  element.removeAttribute("data-ft-live");
  marked.delete(element);
  if (!lenders.has(element)) return;
  lenders.get(element).remove();
  lenders.delete(element);
  element.ariaLabelledByElements = null;
};

const releaseIn = (root) => {
  for (const run of undrawn) if (root.contains(run.nodes[0])) release(run);
  for (const node of root.querySelectorAll("ft-t,ft-d")) if (runs.has(node)) release(runs.get(node));
  for (const node of [root, ...root.querySelectorAll("[data-ft-live]")]) releaseAttributes(node);
};

const releaseAll = () => {
  for (const run of runs.values()) {
    const control = waits && run.ours?.querySelector?.(":focus");
    if (!control) { release(run); continue; }
    // A screen reader is on this node, so it becomes the value until the focus moves on.
    for (const host of [run.ours, ...run.ours.children].filter((node) => made.has(node)))
      (host.firstElementChild ?? host).textContent = taken[host.className], delete host.dataset.ftShow;
    control.tabIndex = -1;
    control.removeAttribute("href");
    control.removeAttribute("role");
    control.onblur = () => control == control.getRootNode().activeElement || release(run);
  }
  marked.forEach(releaseAttributes);
};

// All the text under `roots` is searched as one, so that a value may span elements.
const shield = (roots) => {
  const all = [];
  let text = "";
  const gather = (node) => {
    const run = { nodes: [], text: "", start: text.length };
    for (let type; (type = node?.nodeType) == 3 || type == 8; node = node.nextSibling) {
      if (runs.has(node)) continue;
      if (type == 3) run.nodes.push(node), run.text += node.data;
      else if (node.data.startsWith(WAITING)) {
        node.after(taken[node.data.slice(WAITING.length)] ?? "");
        node.data = "";
      }
    }
    if (run.text) all.push(run), text += run.text + "\0";
    return node;
  };
  const walk = (element, isDrawable) => {
    const name = element.localName;
    if (name == "script" && element.type == "application/ld+json" && element.firstChild)
      mayChange(element) ? holdData(element.firstChild) : postpone(element);
    if (name == "ft-d" || name == "ft-t" && runs.has(element)) return;
    if (element.shadowRoot) watch(element.shadowRoot) && walk(element.shadowRoot, isDrawable);
    else if (name?.includes("-")) awaitRoot(element);
    if (element.hasAttributes?.()) {
      holdAttributes(element);
      isDrawable &&= !element.matches(EDITABLE);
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
    run.found = [];
    for (let at = next; values[at]?.start < end; at++) run.found.push({
      start: Math.max(values[at].start - run.start, 0),
      end: Math.min(values[at].end, end) - run.start,
      kind: values[at].kind,
    });
    if (mayChange(run.nodes[0].parentNode)) hold(run);
    else postpone(run.nodes[0].parentNode);
  }
};

// A copy of our markup, as `innerHTML +=` or a router's cache makes, draws nothing. It becomes text.
customElements.define("ft-d", class extends HTMLElement {
  connectedCallback() {
    if (made.has(this) || !this.parentNode || typeof taken[this.className] != "string") return;
    const { parentNode } = this, link = this.closest("[data-ft-live]");
    if (link && !marked.has(link)) releaseAttributes(link);
    this.replaceWith(taken[this.className]);
    if (parentNode.localName == "ft-t" && !parentNode.firstElementChild)
      parentNode.replaceWith(parentNode.textContent);
  }
});
