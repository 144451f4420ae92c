// Draws the stand-ins that a script wrote as text.
//
// The site's text node stays where it is, cut short, and ours follow it. So whatever a script does
// to its node next still works.

import {
  CONTROL,
  UNDRAWABLE,
  create,
  guardOf,
  hostOr,
  isElement,
  makeLink,
  write,
} from "../common.js";

/**
 * @import { Found } from "../core/record.js"
 *
 * @typedef {object} Run
 * @property {Text} node
 * @property {string} text What the node held.
 * @property {string} head What we left in it.
 * @property {ChildNode[]} ours
 */

// Drawing costs far more than writing a stand-in, so a long list's first frame waits for its top
// alone.
const FIRST_VALUES = 80,
  LATER_VALUES = 400;

/** A host's markup, where a script that read it shows it as text. */
const MARKUP = /<ft-v\b[^>]*><ft-s\b[^>]*>([^<]+)<\/ft-s>.*?<\/ft-v>/gs;

const TO_MEND = '[title*="<ft-v"],[aria-labelledby=""],[aria-describedby=""]';
const RELATIONS = /** @type {const} */ ([
  ["aria-labelledby", "ariaLabelledByElements"],
  ["aria-describedby", "ariaDescribedByElements"],
]);

/**
 * By the site's node, and by each of ours.
 * @type {WeakMap<Node, Run>}
 */
const runs = new WeakMap();

/** @type {(found: Found, parent: Element | null) => Element} */
const makeHost = ({ entry, mark }, parent) => {
  const host = create("ft-v"),
    words = host.appendChild(create("ft-w", entry.words));
  write(guardOf(host), mark);
  if (entry.waits) host.setAttribute("data-ft-show", "");
  if (entry.waits && entry.words && !parent?.closest(CONTROL)) makeLink(words);
  return host;
};

/**
 * Returns the hosts that it made.
 * @type {(node: Text, found: Found[]) => Element[]}
 */
const split = (node, found) => {
  const text = node.data;
  const ours = found.flatMap((each, index) => {
    const tail = text.slice(each.end, found[index + 1]?.start);
    return [makeHost(each, node.parentElement), ...(tail ? [new Text(tail)] : [])];
  });
  node.data = text.slice(0, found[0].start);
  const run = { node, text, head: node.data, ours };
  for (const each of [node, ...ours]) runs.set(each, run);
  node.after(...ours);
  return ours.filter(isElement);
};

/**
 * Leave its nodes as they are, for a script that takes them for the page's own.
 * @type {(run: Run) => void}
 */
const forget = (run) => [run.node, ...run.ours].forEach((node) => runs.delete(node));

/**
 * Give the site's node its text back, unless a script has given it another.
 * @type {(run: Run, isRewritten?: boolean) => Text}
 */
const join = (run, isRewritten) => {
  forget(run);
  if (!isRewritten && run.node.data == run.head) run.node.data = run.text;
  for (const node of run.ours) node.remove();
  return run.node;
};

/**
 * Undo our changes where the records show a script's.
 * @type {(records: MutationRecord[], parts: Set<Node>) => void}
 */
const undo = (records, parts) => {
  for (const { target } of records) {
    const run = runs.get(hostOr(target));
    if (run && run.node != target) forget(run);
  }
  /** @type {(node: Node | null, isRewritten?: boolean) => void} */
  const reopen = (node, isRewritten) => {
    const run = node && runs.get(node);
    if (run) parts.add(join(run, isRewritten));
  };
  for (const { type, target } of records) if (type == "characterData") reopen(target, true);
  for (const { type, previousSibling, nextSibling, removedNodes } of records)
    if (type == "childList")
      for (const node of [previousSibling, nextSibling, ...removedNodes]) reopen(node);
};

/** @type {(runtime: Runtime) => void} */
export const drawCopies = ({ find, hooks, hosts, look, remembered, resolve, seeHost }) => {
  /** @type {Set<Text>} */
  const undrawn = new Set();
  let most = FIRST_VALUES,
    isAtTop = !location.hash,
    isDrawingLater = false;
  addEventListener("scroll", () => (isAtTop = false), { capture: true, once: true });

  // It drops and joins text nodes, which would look like a script taking its text away.
  const { normalize } = Node.prototype;
  /** @this {Node} */
  function normalizeWhole() {
    look([]);
    for (const node of remembered()) {
      const run = runs.get(node);
      if (run && this.contains(node)) join(run);
    }
    normalize.call(this);
  }

  /** @type {(text: string) => string} */
  const withoutMarkup = (text) =>
    text.replace(MARKUP, (all, mark) =>
      find(mark).length ? mark + find(mark)[0].entry.words : all,
    );
  /**
   * Mend what a copy of our markup brings along.
   * @type {(element: Element) => void}
   */
  const mend = (element) => {
    const title = element.getAttribute("title");
    if (title?.includes("<ft-v")) element.setAttribute("title", withoutMarkup(title));
    // A loan of a spoken name leaves an empty attribute, and the copy has it without the loan.
    for (const [name, relation] of RELATIONS) {
      const isEmpty = element.getAttribute(name) === "" && !element[relation]?.length;
      if (isEmpty && find(element.outerHTML).length) element.removeAttribute(name);
    }
  };
  hooks.change.unshift((parts, elements) => {
    elements.forEach(mend);
    // Siblings come by the hundred, and one search of their parent costs less.
    const around = new Set(
      parts.filter(isElement).map((part) => (parts.length > 9 && part.parentElement) || part),
    );
    for (const part of around) [part, ...part.querySelectorAll(TO_MEND)].forEach(mend);
  });

  hooks.copies = {
    undo,
    open(node, force) {
      if (node.data.includes("<ft-v")) node.data = withoutMarkup(node.data);
      const run = runs.get(node);
      if (run?.node != node || (hosts.stay && !force) || resolve(run.text, force) == run.text)
        return;
      if (!run.ours.some((each) => each == hosts.pressed && hosts.pressed.querySelector("a:focus")))
        return void join(run);
      // The reveal control with the focus stays a while. It must not join the site's next node.
      run.ours.at(-1)?.after("");
      forget(run);
    },
    add: (node) => void undrawn.add(node),
    draw(isAtOnce) {
      for (const node of undrawn) {
        if (most <= 0 && isAtTop && !isAtOnce && !document.hidden) break;
        undrawn.delete(node);
        const isDue = node.isConnected && !runs.has(node);
        const found = isDue && !node.parentElement?.closest(UNDRAWABLE) ? find(node.data) : [];
        if (!found.length) continue;
        if (Node.prototype.normalize == normalize) Node.prototype.normalize = normalizeWhole;
        most -= found.length;
        for (const host of split(node, found)) seeHost(host);
      }
      most = FIRST_VALUES;
      if (!undrawn.size || isDrawingLater) return;
      isDrawingLater = true;
      requestAnimationFrame(() =>
        setTimeout(() => {
          isDrawingLater = false;
          most = LATER_VALUES;
          look([]);
        }),
      );
    },
  };
};
