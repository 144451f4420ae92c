// Looks at what changes in the page, and at nothing else.

import { hostOr, isElement, isText, isUnfinished } from "../common.js";
import { seeAttributes } from "./attributes.js";
import { drawHosts, openDrawn, seeHost, unwrap } from "./hosts.js";
import { hasMark, remember, remembered, resolve, visitor } from "./record.js";
import { load } from "./sets.js";
import { listen } from "./touch.js";

/**
 * What draws the stand-ins that a script wrote as text.
 * @typedef {object} Copies
 * @property {(records: MutationRecord[], parts: Set<Node>) => void} undo
 * @property {(node: Text, force?: boolean) => void} open
 * @property {(node: Text) => void} add
 * @property {(isAtOnce?: boolean) => void} draw
 *
 * @typedef {object} Hooks What add-ons take part in. Each is called while our changes go unobserved.
 * @property {((parts: Node[], elements: Set<Element>) => void)[]} change With the parts that were
 *   added or rewritten, and the elements whose attributes were.
 * @property {((element: Element) => void)[]} element With each element that appears or whose
 *   attributes change, once the core has seen to it.
 * @property {(() => void)[]} done After each round of those calls, and after a touch.
 * @property {(host: Element) => void} [host] With each host, in the call that puts it in the page.
 * @property {(element: Element) => unknown} [isEarly] Whether the page's own markup is put back at
 *   once, for scripts that must find it.
 * @property {boolean} [isFirst] Whether all of it is, for now: see first.js.
 * @property {Copies} [copies]
 */

/** @type {Hooks} */
export const hooks = { change: [], element: [], done: [] };

/** @type {Set<Document | ShadowRoot>} */
export const roots = new Set();
/**
 * Elements whose values or whose content are on their way.
 * @type {Node[]}
 */
export const waiting = [];
let isLooking = false;
export const isAtWork = () => isLooking;

const observer = new MutationObserver((records) => look([], false, records));
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };

/**
 * False if it is watched already.
 * @type {(root: Document | ShadowRoot) => boolean}
 */
export const watch = (root) => {
  if (roots.has(root)) return false;
  roots.add(root);
  listen(root);
  return true;
};

/** @type {(element: Element) => boolean} */
const isDue = (element) => hooks.isFirst || !!hooks.isEarly?.(element);

/** @type {(node: Text, force?: boolean) => void} */
const seeText = (node, force) => {
  hooks.copies?.open(node, force);
  const { data } = node;
  if (!hasMark(data)) return;
  const text = resolve(data, force);
  if (text != data) node.data = text;
  if (!hasMark(text)) return;
  remember(node);
  if (hooks.copies) hooks.copies.add(node);
  // A page without scripts of its own needs this only if an extension copies its text.
  else if (resolve(text, true) != text) load("v3-scripted.js");
};

/**
 * True if what is inside it is to be seen too.
 * @type {(element: Element, force?: boolean) => boolean}
 */
const settle = (element, force) => {
  if (element.localName == "ft-v") {
    if (element.className && isUnfinished(element)) return !waiting.push(element);
    const isEarly = force || (element.hasAttribute("src") && isDue(element));
    const outcome = seeHost(element, isEarly);
    if (outcome == "waits") waiting.push(element);
    // It only brought our files into a fragment or a shadow root.
    if (outcome == "is content" && element.matches("[src]") && !element.querySelector("ft-s,ft-w"))
      isEarly || visitor.touched ? unwrap(element, "") : remember(element);
    return outcome == "is content";
  }
  if (!element.hasAttributes()) return true;
  if (element.hasAttribute("data-ft-note")) {
    if (force || visitor.touched || hooks.isEarly?.(element)) unwrap(element, "");
    else remember(element);
    return false;
  }
  const isEarly = force || (element.hasAttribute("data-ft-held") && isDue(element));
  if (!seeAttributes(element, isEarly)) waiting.push(element);
  return true;
};

/** @type {(element: Element, force?: boolean) => boolean} */
const seeElement = (element, force) => {
  const hasContent = settle(element, force);
  for (const hook of hooks.element) hook(element);
  return hasContent;
};

/** @type {(node: Node, force?: boolean) => void} */
const walk = (node, force) => {
  if (isText(node)) return seeText(node, force);
  if (isElement(node)) {
    if (!seeElement(node, force)) return;
    if (node.shadowRoot && node.localName != "ft-v") {
      watch(node.shadowRoot);
      walk(node.shadowRoot, force);
    }
    if (node instanceof HTMLTemplateElement) walk(node.content, force);
  }
  // Seeing to one child may take the next away.
  const children = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  for (const child of children) if (child.parentNode) walk(child, force);
};

/** @type {(records: MutationRecord[], parts: Set<Node>, elements: Set<Element>) => void} */
const gather = (records, parts, elements) => {
  hooks.copies?.undo(records, parts);
  for (const { type, target, attributeName, addedNodes } of records) {
    const part = hostOr(target);
    if (type == "characterData" || /** @type {Element} */ (part).localName == "ft-v")
      parts.add(part);
    else if (type == "childList") addedNodes.forEach((node) => parts.add(node));
    else if (attributeName != "style" && attributeName != "class")
      elements.add(/** @type {Element} */ (target));
  }
};

/**
 * Our own changes are many, and need no records.
 * @type {(work: () => void) => void}
 */
const unobserved = (work) => {
  observer.disconnect();
  isLooking = true;
  try {
    work();
    hooks.done.forEach((hook) => hook());
  } finally {
    isLooking = false;
    roots.forEach((root) => observer.observe(root, EVERYTHING));
  }
};

/**
 * See to these nodes, and to all that has changed.
 * @type {(nodes: Iterable<Node>, isAtOnce?: boolean, records?: MutationRecord[]) => void}
 */
export const look = (nodes, isAtOnce, records) => {
  // A change of ours may run a script of the site's, which may call on us.
  if (isLooking) return queueMicrotask(() => look(nodes, isAtOnce));
  /** @type {Set<any>} */
  const changed = new Set(nodes),
    elements = new Set(),
    all = records ?? observer.takeRecords();
  unobserved(() => {
    gather(all, changed, elements);
    /** @type {(node: Node | null) => boolean} */
    const isInChanged = (node) => !!node && (changed.has(node) || isInChanged(node.parentNode));
    const placed = [...changed].filter((node) => node.parentNode || roots.has(node));
    const parts = placed.filter((node) => !isInChanged(node.parentNode));
    hooks.change.forEach((hook) => hook(parts, elements));
    parts.forEach((node) => walk(node));
    elements.forEach((element) => seeElement(element));
    hooks.copies?.draw(isAtOnce);
    drawHosts();
  });
};

/** Put back all that is open now. */
export const openAll = () =>
  unobserved(() => {
    const nodes = remembered();
    // Texts first: the hosts that follow one go with it.
    for (const node of nodes) if (isText(node)) seeText(node);
    for (const node of nodes)
      if (isElement(node) && !(node.localName == "ft-v" && openDrawn(node))) seeElement(node);
  });

/**
 * Give a part of the page its truth before the touch.
 * @type {(root: Node) => void}
 */
export const handBack = (root) => {
  look([]);
  unobserved(() => walk(root, true));
};
