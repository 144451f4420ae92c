// "Scripts first": the page's own markup is put back as it is parsed, the site's scripts read it,
// and then the values are hidden again, wherever they are by then.

import { addOn, isAutomated } from "../common.js";
import { shield } from "../shield/shield.js";

/** @import { Entry } from "../core/record.js" */

/** Milliseconds after the page has loaded, for scripts that start late. */
const delay = Number(document.currentScript?.dataset.ftDelay ?? 0);
/** A shorter piece of a value, such as its "@", would be found everywhere. */
const SHORTEST = 3;

/**
 * Finds the very texts that the page held.
 * @type {(entries: Entry[]) => import("../shield/shield.js").Options["find"]}
 */
const finderOf = (entries) => {
  /** @type {Map<string, string>} */
  const known = new Map();
  for (const { text, words, scheme } of entries) {
    // A script may show a link's recipient.
    for (const each of scheme ? [text, unescape(text.split("?")[0])] : [text])
      if (each.length >= SHORTEST && !known.get(each.toLowerCase()))
        known.set(each.toLowerCase(), words);
  }
  const texts = [...known.keys()].sort((one, other) => other.length - one.length);
  const pattern = new RegExp(
    texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|") || "(?!)",
    "gi",
  );
  return (text) =>
    [...text.matchAll(pattern)].map(({ 0: value, index: start }) => {
      const words = known.get(value.toLowerCase()) ?? "";
      return { start, end: start + value.length, words, label: words };
    });
};

addOn("first", (runtime) => {
  const { hooks, look, record, roots } = runtime;
  // A router that brings this script along has run the page's scripts already. An automated
  // browser would read the values while the page loads.
  if (document.readyState == "complete" || isAutomated) return;
  hooks.isFirst = true;

  const hide = () => {
    hooks.isFirst = false;
    const entries = [...record.values()],
      waits = entries.some((each) => each.waits);
    shield(runtime, { find: finderOf(entries), waits, mayChange: () => true });
    // All at once, or the columns of a long table would jump.
    look(roots, true);
    performance.mark("falsetrail-hidden");
  };
  // After the site's own handlers, and after what those put off for a moment, as jQuery does.
  addEventListener("load", () => setTimeout(() => setTimeout(hide, delay)));
});
