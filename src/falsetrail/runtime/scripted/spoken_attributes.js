// What was spoken from a held attribute is lent by an element that keeps it out of the DOM.

import { CONTROL, create, isUnfinished } from "../common.js";

/** A screen reader says nothing for it, where an empty text would let the title through. */
const SILENCE = "\u206a";

const SPOKEN = ["aria-label", "aria-description", "alt", "title"];

/** @typedef {[element: Element, describes: unknown, text: string, endsWith?: Element]} Loan */

/** These take no name from their content. */
const NAMED_BY_TITLE = "abbr,iframe,li,ul,ol,table,nav,section,form,img:not([alt])";

/** @type {(element: Element) => boolean} */
const isIcon = (element) =>
  !!element.getAttribute("alt") || /^"[^"]/.test(getComputedStyle(element, "::before").content);

/** @type {(element: Element, content: string) => boolean} */
const isNamedByTitle = (element, content) =>
  element.matches(CONTROL)
    ? !content && ![element, ...element.children].some(isIcon)
    : element.matches(NAMED_BY_TITLE);

/** @type {(runtime: Runtime) => void} */
export const speakAttributes = ({ find, hooks, resolve }) => {
  /** @type {WeakMap<Element, () => void>} */
  const loans = new WeakMap();

  /** @type {(...loan: Loan) => void} */
  const lend = (element, describes, text, endsWith = element) => {
    const relation = describes ? "ariaDescribedByElements" : "ariaLabelledByElements";
    if (element[relation] !== null) return;
    const lender = document.documentElement.appendChild(create("ft-v")),
      endOther = loans.get(endsWith);
    lender.hidden = true;
    lender.ariaHidden = "true";
    lender.attachInternals().ariaLabel = text;
    element[relation] = [lender];
    loans.set(endsWith, () => {
      element[relation] = null;
      lender.remove();
      endOther?.();
    });
  };

  /** @type {(element: Element, name: string) => Loan[]} */
  const loansFor = (element, name) => {
    const value = element.getAttribute(name),
      found = value && element.isConnected ? find(value) : [];
    if (!value || !found.length || found.some(({ entry }) => entry.waits)) return [];
    // It depends on the content: the core looks again when the page is parsed.
    if (name == "title" && isUnfinished(element)) return [];
    const text = resolve(value, true),
      content = resolve(element.textContent, true).trim();
    // Beside a label or text of its own, a title or `alt` only describes it.
    const isNamed = element.ariaLabel || (name == "title" && !isNamedByTitle(element, content));
    const describes = name == "aria-description" || (name != "aria-label" && isNamed);
    // A browser leaves out a description that only repeats the content.
    /** @type {Loan[]} */
    const due = [[element, describes, describes && text == content ? SILENCE : text]];
    if (name != "title" || describes) return due;
    // A title that is no longer the name would be spoken as the description.
    due.push([element, true, SILENCE]);
    // The link around it would take that label in place of its own text.
    const link = content && element.parentElement?.closest(CONTROL);
    if (link && !link.ariaLabel) due.push([link, false, resolve(link.textContent, true), element]);
    return due;
  };

  /** @type {Set<Element>} */
  const waiting = new Set();

  hooks.element.push((element) => {
    loans.get(element)?.();
    loans.delete(element);
    if (SPOKEN.some((name) => element.hasAttribute(name))) waiting.add(element);
  });

  // By now the text inside each is known. Styles are read before any lender is added, since the
  // browser would compute them afresh after each.
  hooks.done.push(() => {
    const due = [...waiting].flatMap((element) =>
      SPOKEN.flatMap((name) => loansFor(element, name)),
    );
    waiting.clear();
    for (const loan of due) lend(...loan);
  });
};
