// Lets the site's styles take a held link or attribute for what it is.

import { create, cssString, isAutomated, sheetOf } from "../common.js";

const KIND = "data-ft-kind";
/** A test of a link's target, perhaps as markup.py has widened it already. */
const TEST = /(\[href[~|^$*]?="(?:[^"\\]|\\.)*"(?: [is])?\])(:where\(:not\(\[data-ft-kind]\)\))?/g;

/**
 * Apply rules such as `a[href*="github.com"]` by the true target. Each test gets a number, and a
 * held link lists those that it passes.
 * @type {(runtime: Runtime) => void}
 */
export const keepLinkRules = ({ find, hooks, look, resolve, roots }) => {
  /** @type {string[]} */
  const tests = [];
  /** @type {Set<Element>} */
  const links = new Set();
  /** @type {Set<Element>} */
  const due = new Set();
  const seen = new WeakSet(),
    sample = create("a");

  /** @type {(parents: Iterable<any>) => void} */
  const widen = (parents) => {
    for (const each of parents)
      try {
        if (each.selectorText?.includes("[href"))
          each.selectorText = each.selectorText.replace(TEST, widened);
        widen((each.styleSheet ?? each).cssRules ?? []);
      } catch {
        // Another host's stylesheet cannot be read.
      }
  };
  /** @type {(all: string, test: string) => string} */
  const widened = (_, test) => {
    if (!tests.includes(test)) (tests.push(test), links.forEach((link) => due.add(link)));
    return `:is(${test}:where(:not([${KIND}])),[${KIND}~="${tests.indexOf(test)}"])`;
  };
  /** @type {(link: Element) => void} */
  const list = (link) => {
    const href = link.getAttribute("href") ?? "",
      [kind] = link.getAttribute(KIND)?.split(" ") ?? [];
    if (!kind) return;
    // What waits for the reveal control tells only its scheme, and so does a link without values.
    const isTold = find(href).some(({ entry }) => !entry.waits);
    sample.setAttribute("href", isTold ? resolve(href, true) : `${kind}://`);
    const passed = tests.flatMap((test, number) => (sample.matches(test) ? number : []));
    link.setAttribute(KIND, [kind, ...passed].join(" "));
  };

  hooks.element.push((element) =>
    element.hasAttribute(KIND) ? (links.add(element), due.add(element)) : links.delete(element),
  );
  hooks.done.push(() => {
    for (const sheet of links.size ? [...roots].flatMap((root) => [...root.styleSheets]) : []) {
      if (!seen.has(sheet) && !sheet.href?.includes("falsetrail/")) widen([sheet]);
      seen.add(sheet);
    }
    due.forEach(list);
    due.clear();
  });
  /** @type {(event: Event) => void} What it imports has come only now. */
  const onLoad = (event) => {
    const { sheet } = /** @type {HTMLLinkElement} */ (event.target);
    if (sheet) (seen.delete(sheet), look([]));
  };
  document.addEventListener("load", onLoad, true);
};

/**
 * Draws a held attribute that the site's stylesheet shows with `content: attr(...)`.
 * stylesheets.py makes that rule prefer a custom property, which is set here.
 * @type {(runtime: Runtime) => void}
 */
export const drawAttributes = ({ find, hooks, resolve }) => {
  /** @type {CSSStyleSheet | undefined} */
  let sheet;
  hooks.element.push((element) => {
    const names = element.getAttribute("data-ft-drawn");
    if (!names || element.hasAttribute("data-ft-held")) return;
    element.removeAttribute("data-ft-drawn");
    for (const name of names.split(" ")) {
      const standIn = element.getAttribute(name) ?? "";
      if (isAutomated || !find(standIn).length) continue;
      if (!sheet) document.adoptedStyleSheets.push((sheet = sheetOf("")));
      // It goes by the stand-in, so it follows each copy. The quotes draw nothing, but Playwright's
      // snapshot for agents reads only content that is all strings.
      const drawn = `${cssString(resolve(standIn, true))} no-open-quote no-close-quote`;
      sheet.insertRule(`[${name}=${cssString(standIn)}]{--ft-${name}:${drawn}}`);
    }
  });
};

/**
 * As holders.css draws text beside a superscript or an icon.
 * @type {(runtime: Runtime) => void}
 */
export const drawRaised = ({ hosts }) => {
  if (!CSS.supports("(-webkit-app-region: drag) and (display: inline list-item)")) return;
  hosts.rules = (host, span, text) =>
    host.hasAttribute("data-ft-raised")
      ? `${span} ::slotted(ft-s){display:inline list-item!important;list-style:inside none!important;counter-increment:list-item 0!important;pointer-events:none!important}` +
        `${span} ::slotted(ft-s)::marker{all:unset!important;unicode-bidi:normal!important;content:${text}!important}${span}::after{content:""/${text}!important}`
      : "";
};
