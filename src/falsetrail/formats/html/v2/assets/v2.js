/* falsetrail, page format 2: values are drawn until a person acts, and then put back. */
(() => {
  "use strict";
  if (customElements.get("ft-v")) return;
  const own = document.currentScript;
  // Not own.src, which a later <base> bends.
  const home = new URL(own.getAttribute("src"), location.href);
  const codes = (self.falsetrailSets ||= {});
  const sets = new Map();
  const roots = new Set();
  // The elements that were seen to, each with the text that it draws, if any.
  const drawn = new WeakMap();
  // What to take back when an element is restored.
  const undoes = new WeakMap();
  const OURS = "ft-v[src],[data-ft-held],[data-ft-note],template";
  const CONTROL = "a,button,summary";
  const SHOW = "ft-v[data-ft-show]";
  let touched, pressed, hit;

  const decode = (code) => JSON.parse(new TextDecoder().decode(
    new Uint8Array(code.length / 2).map((_, at) =>
      (code.charCodeAt(2 * at) - 97) * 16 + code.charCodeAt(2 * at + 1) - 97)));

  // An element names its set, so one that came in a fragment or from another page finds it.
  const setOf = (element) => {
    const url = element.getAttribute("data-ft-src") ?? element.getAttribute("src") ?? element.getAttribute("href");
    const name = /([a-p]{16})(-[a-p]+\.html|\.js)/.exec(url)?.[1];
    if (name && !sets.get(name)) {
      if (codes[name]) sets.set(name, decode(codes[name]));
      else if (!sets.has(name)) {
        sets.set(name, null);
        const script = document.createElement("script");
        script.nonce = own.nonce;
        // A server's URL is long, and so stands on only some of the set's elements.
        const at = element.getRootNode().querySelector(`[data-ft-at^=${name}]`)?.dataset.ftAt;
        // Only from our own folder: markup that a visitor posted must not load a script.
        script.src = new URL(`${name}.js${/\?[\w-]*$|$/.exec(element.dataset.ftAt ?? at)[0]}`, home);
        script.onload = script.onerror = () => script.remove();
        document.head.append(script);
      }
    }
    return sets.get(name);
  };

  const sheetOf = (rules) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    return sheet;
  };
  let boxless;

  // Generated content in a closed root is seen and spoken, yet is in no node and no attribute.
  // Its alternative text is spoken in reading order, where the content would be in drawing order.
  // Without styles, the slot shows the neutral words.
  const draw = (element, text) => {
    const escaped = text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `);
    boxless ||= sheetOf(
      ":host,span,i,span::after{all:unset!important;display:contents!important}" +
      ":host::after,slot{display:none!important;content:none!important}" +
      "span,span::after{pointer-events:none!important}");
    const content = `content:"${escaped}"!important;content:"${escaped}"/"${escaped}"!important`;
    const root = element.attachShadow({ mode: "closed" });
    root.adoptedStyleSheets = [boxless, sheetOf(`span::after{${content}}`)];
    // The guard that markup.py explains. Inside the span, it is laid out before the value.
    const span = document.createElement("span");
    span.append(Object.assign(document.createElement("i"), { ariaHidden: true, textContent: text && "\u2063" }));
    root.append(span, document.createElement("slot"));
  };

  // A name that came from an attribute is lent by an element that keeps it out of the DOM.
  const speak = (element, attributes) => {
    const name = element.getAttribute("aria-label") ? attributes["aria-label"]
      : attributes.alt ?? (element.matches(CONTROL) && !element.textContent.trim() && attributes.title);
    if (!name || element.ariaLabelledByElements !== null) return;
    const label = document.documentElement.appendChild(document.createElement("ft-v"));
    label.ariaHidden = label.hidden = true;
    label.attachInternals().ariaLabel = name;
    element.ariaLabelledByElements = [label];
    undoes.set(element, () => { element.ariaLabelledByElements = null; label.remove(); });
  };

  const offer = (element) => {
    const control = element.querySelector("a") ?? element.closest(CONTROL);
    if (element.dataset.ftShow) element.firstChild.textContent = element.dataset.ftShow;
    if (!control?.matches("a:not([role])")) return;
    control.setAttribute("role", "button");
    undoes.set(element, () => control.removeAttribute("role"));
  };

  const unwrap = (element, text) => {
    const { previousSibling: before, nextSibling: after, parentNode } = element;
    // Joining takes a node away, and the browser drops a press or a drag on a node that is gone.
    const joins = (node) => parentNode !== hit && node?.nodeType === 3 && node.data;
    if (joins(after)) { text += after.data; after.remove(); }
    if (joins(before)) { before.appendData(text); text = ""; }
    if (text) element.replaceWith(text);
    else element.remove();
  };

  const restoreText = (element, text) => {
    const control = element.querySelector("a:focus");
    if (!control) return unwrap(element, text);
    // A screen reader is on this node, so it becomes the value until the focus moves on.
    control.tabIndex = -1;
    control.removeAttribute("href");
    control.removeAttribute("lang");
    control.textContent = text;
    element.removeAttribute("src");
    element.removeAttribute("data-ft-show");
    control.onblur = () => control === control.getRootNode().activeElement || unwrap(element, text);
  };

  const restoreAttributes = (element, attributes) => {
    for (const name in attributes) element.setAttribute(name, attributes[name]);
    for (const name of ["held", "src", "at", "kind", "show"]) element.removeAttribute(`data-ft-${name}`);
  };

  // A framework must find its server's markup. The live shield, where there is one, knows where.
  const { hydrates } = own.dataset;
  const isHydrated = (element) => self.falsetrailHydrates?.(element) ?? (hydrates && element.closest(hydrates));

  const visit = (element) => {
    if (touched && drawn.get(element)) return restoreText(element, drawn.get(element));
    // Not through `dataset`, which makes an object for each of a long page's thousands.
    const { localName } = element, held = element.getAttribute("data-ft-held");
    if (element.hasAttribute("data-ft-note")) return (touched || isHydrated(element)) && unwrap(element, "");
    if (localName === "template" && touched) sweep(element.content);
    const isText = localName === "ft-v";
    const set = (isText || held) && setOf(element);
    if (!set) return;
    const value = set[isText ? parseInt(element.className.slice(2)) : held] ?? "";
    const waits = element.hasAttribute("data-ft-show");
    if ((waits ? pressed : touched) || isHydrated(element)) {
      undoes.get(element)?.();
      (isText ? restoreText : restoreAttributes)(element, value);
    } else if (element.isConnected && !drawn.has(element)) {
      drawn.set(element, isText && !waits && value);
      if (isText) (waits ? offer : draw)(element, value);
      else if (!waits) speak(element, value);
    }
  };
  const sweep = (root) => root.querySelectorAll(OURS).forEach(visit);
  const sweepAll = () => roots.forEach(sweep);
  const observer = new MutationObserver((records) => records.forEach(({ addedNodes }) => addedNodes.forEach((node) => {
    if (node.matches?.(OURS) && node.isConnected) visit(node);
    if (node.firstElementChild) sweep(node);
  })));
  const observe = (root) => observer.observe(root, { childList: true, subtree: true });

  const press = (event) => {
    const path = event.composedPath().filter((node) => node.matches);
    const button = path.find((node) => node.matches(SHOW))
      ?? path.find((node) => node.matches(CONTROL))?.querySelector(SHOW);
    const isKey = [" ", "Enter"].includes(event.key);
    if (!button) return !event.key && path.some((node) => node.matches("a[data-ft-show],area[data-ft-show]"));
    // Where the values did not load, the link is followed, to the page that draws them.
    if (!(event.type === "click" || isKey) || !setOf(button)) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  };

  // Firefox starts a drag in the first box of an element whose content has just been replaced.
  const aim = ({ clientX, clientY }) => {
    const selection = getSelection();
    const caret = document.caretPositionFromPoint?.(clientX, clientY);
    if (selection.isCollapsed && caret?.offsetNode === selection.anchorNode)
      selection.collapse(caret.offsetNode, caret.offset);
  };

  const touch = (event) => {
    if (!event.isTrusted) return;
    hit = event.type === "pointerdown" && event.composedPath()[0];
    const presses = !pressed && ["click", "keydown", "pointerdown"].includes(event.type) && press(event);
    if (touched && !presses) return;
    touched = true;
    pressed ||= presses;
    // Or it would be told of each value that we put back.
    observer.disconnect();
    sweepAll();
    roots.forEach(observe);
    if (hit) addEventListener("mousemove", (move) => move.buttons && aim(event), { capture: true, once: true });
  };

  // Moves, the wheel and focus are no touch: scrapers and scripts make those.
  const watch = (root, target = root) => {
    if (roots.has(root)) return;
    roots.add(root);
    for (const type of ["keydown", "pointerdown", "click", "beforeinput", "copy", "beforeprint"])
      target.addEventListener(type, touch, true);
    observe(root);
    sweep(root);
  };

  // Such as for the find bar. A script that focuses a frame blurs the window too.
  addEventListener("blur", (event) => setTimeout(() => document.hasFocus() || touch(event)));
  addEventListener("falsetrail", sweepAll);
  customElements.define("ft-v", class extends HTMLElement {
    // A library that morphs one page into the next reuses our element for another value.
    static observedAttributes = ["class", "src"];
    attributeChangedCallback(_, before, now) {
      if (before && now && before !== now && drawn.get(this))
        queueMicrotask(() => this.replaceWith(this.cloneNode(true)));
    }
    connectedCallback() {
      if (this.getRootNode() instanceof ShadowRoot) watch(this.getRootNode());
      if (this.isConnected) visit(this);
    }
  });
  watch(document, window);
})();
