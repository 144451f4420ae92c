// Stand-ins in attributes.

import { isAutomated } from "../common.js";
import { enter, hasMark, remember, resolve, visitor } from "./record.js";
import { setOf } from "./sets.js";

/** Ours, for the stylesheets and the reveal control. They go when the values come back. */
const FLAG = /^data-ft-(kind|show|role)$/;
/** An empty label lets the content be spoken, so its stand-in is kept under another name. */
const ASIDE = "data-ft-aria-label";
/** It stands for the content of the page's title. */
const TITLE = "data-ft-title";

/**
 * The URL of the fallback page, with a mark.
 * @type {(url: string, target: string, waits: boolean) => string}
 */
const linkStandIn = (url, target, waits) => {
  const scheme = /^\s*(mailto|tel|sms):/i.exec(target)?.[0] ?? "";
  const mark = enter({ text: target.slice(scheme.length), words: "", waits, scheme });
  // Or the browser would encode it as the page is encoded.
  return url.replace(/#|$/, `${url.includes("?") ? "&" : "?"}${encodeURI(mark)}$&`);
};

/**
 * Enter the place that an element names. False while its values are not there.
 * @type {(element: Element, number: string) => boolean}
 */
const stamp = (element, number) => {
  /** @type {Record<string, string> | undefined} */
  const values = setOf(element)?.[+number];
  if (typeof values != "object") return false;
  const waits = isAutomated || element.hasAttribute("data-ft-show");
  for (const [name, text] of Object.entries(values)) {
    let words = element.getAttribute(name) ?? "";
    // A tab needs a name.
    if (name == TITLE) words ||= element.textContent ||= location.host;
    const standIn =
      name == "href" ? linkStandIn(words, text, waits) : enter({ text, words, waits }) + words;
    element.setAttribute(name == "aria-label" && !words ? ASIDE : name, standIn);
  }
  for (const name of ["held", "src", "at"]) element.removeAttribute(`data-ft-${name}`);
  return true;
};

/**
 * Put back what is open in an element's attributes, or with `force` all. False while the values of
 * the place that it names are not there.
 * @type {(element: Element, force?: boolean) => boolean}
 */
export const seeAttributes = (element, force) => {
  const number = element.getAttribute("data-ft-held");
  if (number && !stamp(element, number)) return false;
  const names = element.getAttributeNames();
  const waits = isAutomated || names.includes("data-ft-show") || names.includes("data-ft-role");
  for (const name of names) {
    const before = element.getAttribute(name) ?? "";
    if (FLAG.test(name)) {
      if (!force && !(waits ? visitor.pressed : visitor.touched)) remember(element);
      else element.removeAttribute(name);
      if (name == "data-ft-role" && !element.hasAttribute(name)) element.removeAttribute("role");
    } else if (hasMark(before)) {
      const value = resolve(before, force);
      if (value == before) remember(element);
      else if (name == ASIDE) {
        element.removeAttribute(name);
        element.ariaLabel = value;
      } else if (name == TITLE) {
        element.removeAttribute(name);
        // Unless a script has given the page another.
        if (before.endsWith(element.textContent)) element.textContent = value;
      } else element.setAttribute(name, value);
    }
  }
  return true;
};
