// Fills in the elements that name a value of the owner's settings. Each value is a file of its own.

import { decode, isElement, isText } from "../common.js";

const NAMING = "[data-ft-contact],[data-ft-href]";

/** @type {(root: Node) => Element[]} */
const namingIn = (root) => {
  const inside = /** @type {Partial<ParentNode>} */ (root).querySelectorAll?.(NAMING) ?? [];
  return isElement(root) && root.matches(NAMING) ? [root, ...inside] : [...inside];
};

/**
 * Returns what gives a part of the page back as its source has it.
 * @type {(runtime: Runtime, mayFill: (element: Element) => boolean) => (root: Node) => void}
 */
export const fillNamed = ({ hooks, load, look, resolve }, mayFill) => {
  const named = (self.falsetrailNamed ||= {});
  /** @type {WeakMap<Element, {shown: string, undo: () => void}>} */
  const filled = new WeakMap();

  /** @type {(name: string) => Promise<string>} */
  const value = async (name) => {
    if (!Object.hasOwn(named, name) && /^[\w-]+$/.test(name))
      await load(`live/${site.named}-${name}.js`);
    if (Object.hasOwn(named, name)) return decode(named[name]).text;
    throw new Error(`falsetrail.toml has no value named "${name}", or its file did not load`);
  };
  self.falsetrail = { value };

  /** @type {(element: Element) => void} */
  const unfill = (element) => {
    filled.get(element)?.undo();
    filled.delete(element);
  };

  /**
   * What it asks for and what it shows. A change in either calls for filling it again.
   * @type {(element: Element) => string}
   */
  const shownBy = (element) => {
    const asked = ["data-ft-contact", "data-ft-href", "href"].map((n) => element.getAttribute(n));
    return resolve(asked + element.textContent, true);
  };

  /**
   * True if it changed.
   * @type {(element: Element) => true | void}
   */
  const fill = (element) => {
    const textName = element.getAttribute("data-ft-contact"),
      linkName = element.getAttribute("data-ft-href") ?? textName ?? "";
    const missing = [textName ?? linkName, linkName].find((name) => !Object.hasOwn(named, name));
    if (missing !== undefined)
      return void value(missing).then(() => look([element]), console.error);
    if (filled.get(element)?.shown == shownBy(element) || !mayFill(element)) return;
    // The hosts that draw its old value go with the text that they follow.
    element.normalize();
    unfill(element);
    /** @type {(() => unknown)[]} */
    const undoes = [];
    const { target } = decode(named[linkName]);
    if (target && element.localName == "a") {
      const href = element.getAttribute("href");
      element.setAttribute("href", target);
      undoes.push(() =>
        href === null ? element.removeAttribute("href") : element.setAttribute("href", href),
      );
    }
    if (textName) {
      const { text } = decode(named[textName]);
      // Only its own text: an icon inside it stays.
      const nodes = [...element.childNodes].filter(isText).filter((node) => node.data.trim());
      if (!nodes.length) {
        nodes.push(element.appendChild(new Text()));
        undoes.push(() => nodes[0].remove());
      }
      nodes.forEach((node, index) => {
        const before = node.data;
        const after = index ? "" : before.replace(/\S(.*\S)?|^$/s, () => text);
        node.data = after;
        undoes.push(() => resolve(node.data, true) == after && (node.data = before));
      });
    }
    filled.set(element, { shown: shownBy(element), undo: () => undoes.forEach((undo) => undo()) });
    return true;
  };

  hooks.change.push((parts, elements) => {
    const around = [...parts, ...elements].flatMap(
      (node) => (isElement(node) ? node : node.parentElement)?.closest(NAMING) ?? [],
    );
    for (const element of new Set([...around, ...parts.flatMap(namingIn)]))
      if (fill(element) && !parts.some((part) => part.contains(element))) parts.push(element);
  });
  return (root) => namingIn(root).forEach(unfill);
};
