/** Our elements would not be drawn in these, or would become part of what a person edits. */
export const UNDRAWABLE_NAMES =
  "script style title textarea select datalist noscript svg math".split(" ");
export const UNDRAWABLE = [
  UNDRAWABLE_NAMES,
  "[contenteditable]:not([contenteditable=false])",
].join();
