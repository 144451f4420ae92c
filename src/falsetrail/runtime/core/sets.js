// The files that hold the values of a page's places.

import { decode } from "../common.js";

// There is none if a core that runs already has imported this file.
const own = document.currentScript;
// Not own.src, which a later <base> bends.
const home = new URL(own?.getAttribute("src") ?? "", location.href);

const codes = (self.falsetrailSets ||= {});
/** @type {Map<string, any[] | null>} */
const sets = new Map();

/**
 * Run a file of our own folder: markup that a visitor posted must not load any other script.
 * Unlike a script element, an import needs no Trusted Types policy.
 * @type {(file: string) => Promise<unknown>}
 */
export const load = (file) => import(new URL(file, home).href).catch(() => {});

/**
 * An element names its set, so one that came in a fragment finds it. A set that has to be fetched
 * announces itself with an event.
 * @type {(element: Element) => any[] | null | undefined}
 */
export const setOf = (element) => {
  const url = ["data-ft-src", "src", "href"].map((key) => element.getAttribute(key)).find(Boolean);
  // A host may have dropped the ".html" from the link to the fallback page.
  const name = /([a-p]{16})(-[a-p]|\.js)/.exec(url ?? "")?.[1] ?? "";
  if (name && !sets.get(name)) {
    if (codes[name]) sets.set(name, decode(codes[name]));
    else if (!sets.has(name)) {
      sets.set(name, null);
      // A server's URL is long, and so stands on only some of the set's elements.
      const root = /** @type {ParentNode} */ (element.getRootNode());
      const at = root.querySelector(`[data-ft-at^=${name}]`)?.getAttribute("data-ft-at");
      load(`${name}.js${/\?[\w-]*$/.exec(at ?? "")?.[0] ?? ""}`);
    }
  }
  return sets.get(name);
};
