// Puts stand-ins where true values appear in the page. The core then draws them.

import { UNDRAWABLE, isElement, isText } from "../common.js";

/**
 * @typedef {object} Match
 * @property {number} start
 * @property {number} end
 * @property {string} words What stands for it in an attribute.
 * @property {string} label What stands for it in text.
 *
 * @typedef {object} Options
 * @property {(text: string) => Match[]} find In order, without overlaps. "\0" is an element's edge.
 * @property {boolean} waits Whether only the reveal control shows the values.
 * @property {(element: Element) => boolean} mayChange
 */

const UNDRAWABLE_NAMES = UNDRAWABLE.split(",");
const STRUCTURED_DATA = '[type="application/ld+json"]';
const HELD_ATTRIBUTE = /^(href|content|alt|title|aria-(label|description)|data-(?!ft-).*)$/;

/**
 * From now on, shield the parts of the page that change.
 * @type {(runtime: Runtime, options: Options) => void}
 */
export const shield = ({ enter, hooks, visitor }, { find, waits, mayChange }) => {
  /** @type {(text: string, words: string) => string} */
  const standIn = (text, words) => enter({ text, words, waits }) + words;

  /** @type {(text: string, found: Match[], key?: "words" | "label") => string} */
  const replaced = (text, found, key) =>
    found.reduceRight(
      (all, each) =>
        all.slice(0, each.start) +
        standIn(all.slice(each.start, each.end), key ? each[key] : "") +
        all.slice(each.end),
      text,
    );

  /** @type {(element: Element) => void} */
  const holdAttributes = (element) => {
    for (const name of element.getAttributeNames()) {
      const value = HELD_ATTRIBUTE.test(name) && element.getAttribute(name),
        isLink = name == "href";
      // A script may still need its data, and the browser a file's address.
      if (!value || (isLink ? !element.matches("a,area") : /^\s*[[{]/.test(value))) continue;
      const found = find(isLink && value.includes("%") ? unescape(value) : value);
      if (!found.length || !mayChange(element)) continue;
      // The scheme stays, for the site's rules about `[href^="mailto:"]`.
      const scheme = /^\s*(mailto|tel|sms):/i.exec(value)?.[0] ?? "";
      if (isLink) element.setAttribute(name, scheme + standIn(value.slice(scheme.length), ""));
      else element.setAttribute(name, replaced(value, found, "words"));
    }
  };

  hooks.change.push((parts, elements) => {
    if (hooks.isFirst || (waits ? visitor.pressed : visitor.touched)) return;
    // All the text is searched as one, so that a value may span nodes and elements.
    /** @type {[node: Text, start: number][]} */
    const texts = [];
    let text = "";
    /**
     * Gathers texts that stand side by side, and returns the node after them.
     * @type {(node: Node | null) => Node | null}
     */
    const gather = (node) => {
      for (; node && (isText(node) || node.nodeType == 8); node = node.nextSibling)
        if (isText(node)) (texts.push([node, text.length]), (text += node.data));
      text += "\0";
      return node;
    };
    /** @type {(parent: Node, isDrawable: boolean) => void} */
    const walk = (parent, isDrawable) => {
      if (isElement(parent)) {
        if (parent.localName == "ft-v") return;
        if (parent.hasAttributes()) holdAttributes(parent);
        if (parent.shadowRoot) walk(parent.shadowRoot, isDrawable);
        if (UNDRAWABLE_NAMES.includes(parent.localName) || parent.hasAttribute("contenteditable"))
          isDrawable &&= !parent.matches(UNDRAWABLE);
        // Structured data is for machines, so nothing need be drawn in it.
        const isData = parent.localName == "script" && parent.matches(STRUCTURED_DATA),
          data = parent.firstChild,
          found = isData && isText(data) ? find(data.data) : [];
        if (isText(data) && found.length && mayChange(parent))
          data.data = replaced(data.data, found);
      }
      for (let node = /** @type {Node | null} */ (parent.firstChild); node;) {
        if (isElement(node)) walk(node, isDrawable);
        node = isText(node) && isDrawable ? gather(node) : node.nextSibling;
      }
    };

    const gathered = new Set(),
      drawable = new Map();
    for (let node of parts) {
      const parent = node.parentElement;
      if (!drawable.has(parent)) drawable.set(parent, !parent?.closest(UNDRAWABLE));
      const isDrawable = drawable.get(parent);
      if (!isText(node)) walk(node, isDrawable);
      else if (parent?.localName == "script") walk(parent, false);
      else if (isDrawable) {
        while (node.previousSibling && !isElement(node.previousSibling))
          node = node.previousSibling;
        if (!gathered.has(node)) (gathered.add(node), gather(node));
      }
    }
    for (const element of elements) holdAttributes(element);

    const values = find(text);
    let next = 0;
    for (const [node, start] of texts) {
      while (values[next]?.end <= start) next++;
      const end = start + node.length,
        found = [];
      for (let at = next; values[at]?.start < end && start < end; at++) {
        const value = values[at],
          last = found.at(-1)?.end ?? 0;
        let from = Math.max(value.start - start, 0);
        // A space alone between two drawn values would not be spoken.
        if (last && !waits && !node.data.slice(last, from).trim()) from = last;
        const label = value.start < start ? "" : value.label;
        found.push({ ...value, start: from, end: Math.min(value.end, end) - start, label });
      }
      if (!found.length || (node.parentElement && !mayChange(node.parentElement))) continue;
      node.data = replaced(node.data, found, "label");
      // It may be the neighbour of what changed.
      if (gathered.size) parts.push(node);
    }
  });
};
