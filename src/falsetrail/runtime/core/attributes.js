// Stand-ins in attributes.

import { CONTROL, create } from "./nodes.js";
import { enter, find, hasMark, remember, resolve, visitor } from "./record.js";
import { setOf } from "./sets.js";

/** Ours, for the stylesheets and the reveal control. They go when the values come back. */
const FLAG = /^data-ft-(kind|show|role)$/;
/** An empty label lets the content be spoken, so its stand-in is kept under another name. */
const ASIDE = "data-ft-aria-label";

/** @type {WeakMap<Element, () => void>} */
const loans = new WeakMap();

/**
 * The URL of the fallback page, with a mark.
 * @type {(url: string, target: string, waits: boolean) => string}
 */
const linkStandIn = (url, target, waits) => {
  const scheme = /^\s*(mailto|tel|sms):/i.exec(target)?.[0] ?? "";
  const mark = enter({ text: target.slice(scheme.length), words: "", waits, scheme });
  return url.replace(/#|$/, `${url.includes("?") ? "&" : "?"}${mark}$&`);
};

/**
 * Enter the place that an element names. False while its values are not there.
 * @type {(element: Element, number: string) => boolean}
 */
const stamp = (element, number) => {
  /** @type {Record<string, string> | undefined} */
  const values = setOf(element)?.[+number];
  if (typeof values != "object") return false;
  const waits = element.hasAttribute("data-ft-show");
  for (const [name, text] of Object.entries(values)) {
    const words = element.getAttribute(name) ?? "";
    const standIn =
      name == "href" ? linkStandIn(words, text, waits) : enter({ text, words, waits }) + words;
    element.setAttribute(name == "aria-label" && !words ? ASIDE : name, standIn);
  }
  for (const name of ["held", "src", "at"]) element.removeAttribute(`data-ft-${name}`);
  return true;
};

/**
 * What was spoken from an attribute is lent by an element that keeps it out of the DOM.
 * @type {(element: Element, name: string, value: string) => void}
 */
const lend = (element, name, value) => {
  // Beside a label or text of its own, a title or `alt` only describes it.
  const isNamed =
    element.ariaLabel ||
    (name == "title" && (!element.matches(CONTROL) || element.textContent.trim()));
  const describes = name == "aria-description" || (name != "aria-label" && isNamed);
  const relation = describes ? "ariaDescribedByElements" : "ariaLabelledByElements";
  if (element[relation] !== null || find(value).some(({ entry }) => entry.waits)) return;
  const lender = document.documentElement.appendChild(create("ft-v")),
    endOther = loans.get(element);
  lender.hidden = true;
  lender.ariaHidden = "true";
  lender.attachInternals().ariaLabel = resolve(value, true);
  element[relation] = [lender];
  loans.set(element, () => {
    element[relation] = null;
    lender.remove();
    endOther?.();
  });
};

/**
 * Put back what is open in an element's attributes, or with `force` all. False while the values of
 * the place that it names are not there.
 * @type {(element: Element, force?: boolean) => boolean}
 */
export const seeAttributes = (element, force) => {
  const number = element.getAttribute("data-ft-held");
  if (number && !stamp(element, number)) return false;
  loans.get(element)?.();
  loans.delete(element);
  const names = element.getAttributeNames();
  const waits = names.includes("data-ft-show") || names.includes("data-ft-role");
  for (const name of names) {
    const before = element.getAttribute(name) ?? "";
    if (FLAG.test(name)) {
      if (!force && !(waits ? visitor.pressed : visitor.touched)) remember(element);
      else element.removeAttribute(name);
      if (name == "data-ft-role" && !element.hasAttribute(name)) element.removeAttribute("role");
    } else if (hasMark(before)) {
      const value = resolve(before, force);
      if (value == before) {
        remember(element);
        if (/^(alt|title|aria-(label|description))$/.test(name) && element.isConnected)
          lend(element, name, value);
      } else if (name == ASIDE) {
        element.removeAttribute(name);
        element.ariaLabel = value;
      } else element.setAttribute(name, value);
    }
  }
  return true;
};
