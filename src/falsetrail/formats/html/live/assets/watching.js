// Looks at what changed, and at nothing else, until a person acts.

let touched, loadedAt, isHalted;
const isOverdue = () => isHalted || performance.now() - loadedAt > 3000;
// A framework whose inline data the page's policy refuses will never hydrate.
addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective, disposition }) =>
  isHalted ||= blockedURI == "inline" && effectiveDirective == "script-src-elem" && disposition == "enforce");
const watched = new Set();
const postponed = new Set();
let pause = 0;

const postpone = (node) => {
  if (!postponed.size) setTimeout(() => {
    const nodes = [...postponed];
    postponed.clear();
    look(nodes);
    if (!postponed.size) pause = 0;
  }, Math.min(5 + (pause *= 1.02, pause += 0.1), 250));
  postponed.add(node);
};

const matching = (root, selector) =>
  root.querySelectorAll ? [...root.matches?.(selector) ? [root] : [], ...root.querySelectorAll(selector)] : [];

// What a record says was changed, once our own changes there are undone.
const changedBy = (record, changed) => {
  const { type, target } = record;
  const reopen = (node) => runs.has(node) && release(runs.get(node)).forEach((each) => changed.add(each));
  if (type == "characterData" && runs.has(target)) {
    const run = runs.get(target);
    if (run.nodes.includes(target)) run.texts[run.nodes.indexOf(target)] = target.data;
  }
  if (type == "childList") {
    reopen(record.previousSibling), reopen(record.nextSibling);
    record.removedNodes.forEach(reopen);
    record.addedNodes.forEach((node) => node.nodeType < 4 && changed.add(node));
  } else {
    if (type == "attributes") releaseAttributes(target);
    reopen(target);
    changed.add(target);
  }
  const holder = type == "characterData" ? target.parentNode : target;
  if (!filled.has(holder)) return;
  releaseIn(holder);
  unfill(holder);
  changed.add(holder);
};

// Drawing costs far more than emptying, so the first frame of a long list waits for its top alone.
const FIRST_VALUES = 80, LATER_VALUES = 400;
let isAtTop = !location.hash, isDrawingLater;
addEventListener("scroll", () => isAtTop = false, { capture: true, once: true });

const drawInTurn = (most) => {
  drawRuns(isAtTop && !document.hidden ? most : Infinity);
  if (!undrawn.size || isDrawingLater) return;
  isDrawingLater = true;
  requestAnimationFrame(() => setTimeout(() => {
    isDrawingLater = false;
    look([], observer.takeRecords(), LATER_VALUES);
  }));
};

const look = (nodes, records = observer.takeRecords(), most = FIRST_VALUES) => {
  const changed = new Set(nodes);
  for (const record of records) changedBy(record, changed);
  const isInChanged = (node) => (node = node.parentNode) && (changed.has(node) || isInChanged(node));
  const roots = [...changed].filter((node) => node.isConnected && !isInChanged(node));
  unfinished = new Set();
  // Our own changes are many, and need no records.
  observer.disconnect();
  if (site.named) for (const root of roots) matching(root, NAMING).forEach(fill);
  if (!touched) shield(roots), drawInTurn(most);
  // Elements that name a value go on appearing after the touch, and must be filled.
  if (!touched || site.named) watched.forEach(observe);
};
const observer = new MutationObserver((records) => look([], records));

const awaitRoot = (element) => /^ft-/.test(element.localName) || element.matches(":defined") ||
  customElements.whenDefined(element.localName).then(() => element.shadowRoot && look([element]));

const watch = (root) => {
  if (watched.has(root) || (touched && !site.named)) return false;
  watched.add(root);
  return true;
};

const attributeFilter = [...ATTRIBUTES, "data-ft-contact", "data-ft-href"];
const observe = (root) =>
  observer.observe(root, { childList: true, subtree: true, characterData: true, attributeFilter });

// Gives a part of the page back as its server wrote it.
const handBack = (root) => {
  look([]);
  releaseIn(root);
  matching(root, NAMING).forEach(unfill);
  observer.takeRecords();
};

// This drops empty text nodes, which would look like a script taking its text away.
const { normalize } = Node.prototype;
Node.prototype.normalize = function () {
  const isShielded = !touched && runs.size && this.querySelector;
  if (isShielded) handBack(this.documentElement ?? this);
  normalize.call(this);
  if (isShielded) look([this]);
};

// At the level "reveal" the only touch is a press on a value, or on a link that holds one.
const isPress = (event, path) => {
  if (event.type != "click" && event.type != "pointerdown" && ![" ", "Enter"].includes(event.key)) return;
  const control = path.find((node) => node.matches(`ft-d,${CONTROL}`));
  if (!control?.closest("ft-d") && !control?.querySelector("ft-d")) return control?.matches("[data-ft-live]");
  if (event.type == "pointerdown") return;
  event.preventDefault();
  event.stopPropagation();
  return true;
};

const touch = (event) => {
  if (!event.isTrusted) return;
  const path = event.composedPath().filter((node) => node.matches);
  if (!touched && (!waits || isPress(event, path))) {
    touched = true;
    look([]);
    releaseAll();
    observer.takeRecords();
  }
  if (touched) for (const node of path) if (node.hasAttribute("data-ft-live")) releaseAttributes(node);
};

// Moves, the wheel and focus are no touch: scrapers and scripts make those.
for (const type of ["keydown", "pointerdown", "click", "beforeinput", "copy", "beforeprint"])
  addEventListener(type, touch, true);
addEventListener("blur", (event) => setTimeout(() => document.hasFocus() || touch(event)));

const start = () => watch(document) && look([document]);
if (document.readyState == "loading") document.addEventListener("readystatechange", start);
else start();
if (document.readyState == "complete") loadedAt = performance.now();
else addEventListener("load", () => loadedAt = performance.now());
