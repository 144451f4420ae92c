// On a page with scripts the runtime starts before the body, and follows the parser: the page's,
// and that of each fragment which a script inserts.

import { isElement } from "../core/nodes.js";

const roots = document.currentScript?.dataset.hydrates;

/** @type {(node: Node | null) => boolean} */
const isLast = (node) =>
  !isElement(node) || node == document.body || (!node.nextSibling && isLast(node.parentNode));

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const followParser = ({ hooks, look, waiting }) => {
  // The parser may stop anywhere in the last element.
  hooks.isUnfinished = (host) => document.readyState == "loading" && isLast(host);
  hooks.change.push((parts) => {
    if (document.readyState == "loading") parts.push(...new Set(waiting.splice(0)));
  });
  document.addEventListener("readystatechange", () => look(waiting.splice(0)));
  // The script's next line may read the fragment, before any observer is told of it.
  hooks.host = (host) => {
    if (host.className && document.readyState != "loading") look([]);
  };
  // How a title is spoken depends on the element's content, which came later.
  addEventListener("DOMContentLoaded", () => look(document.querySelectorAll("[title*='\u2063']")));
  // A framework must find its server's markup. The live shield, where there is one, knows better.
  if (roots) hooks.isEarly ||= (element) => element.closest(roots);
};
