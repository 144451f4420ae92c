// Lets the site's scripts meet a held value at any time, and treat it as they would the truth.

import { create, guardOf, isLoading, wordsOf, write } from "../common.js";

const roots = document.currentScript?.dataset.hydrates;
const LONGEST_HOLD_MS = 500;

/**
 * The body is parsed only once our files have come, and a first paint of half of it would shift
 * as the rest follows. So painting waits for the parser, but not for the site's own scripts.
 * @type {(runtime: Runtime) => void}
 */
const holdPaint = ({ hooks }) => {
  const hold = Object.assign(create("link"), { rel: "expect", href: "#ft", blocking: "render" }),
    release = () => hold.remove();
  document.head.append(hold);
  setTimeout(release, LONGEST_HOLD_MS);
  document.addEventListener("readystatechange", release);
  hooks.element.push((each) => hold.parentNode && each.matches("body script[src]") && release());
};

/**
 * Follows the parser, the page's and that of each fragment which a script inserts, so that a
 * stand-in has its mark before a script of the site's can copy it.
 * @type {(runtime: Runtime) => void}
 */
export const followParser = (runtime) => {
  const { hooks, look, waiting } = runtime;
  if (!document.body && document.head && !roots) holdPaint(runtime);
  hooks.change.push((parts) => isLoading() && parts.push(...new Set(waiting.splice(0))));
  // The script's next line may read the fragment, before any observer is told of it.
  hooks.host = (host) => host.className && !isLoading() && look([]);
  // No observer is told when a custom element that is in the page already gets its shadow root.
  hooks.element.push((element) => {
    const { localName } = element;
    if (localName.includes("-") && !localName.startsWith("ft-") && !element.matches(":defined"))
      customElements.whenDefined(localName).then(() => element.shadowRoot && look([element]));
  });
  // A framework must find its server's markup. The live shield, where there is one, knows better.
  if (roots) hooks.isEarly ||= (element) => element.closest(roots);
};

/**
 * While the page loads, a held mail or phone link has its own scheme, so that no script takes it
 * for a link to a page of the site.
 * @type {(runtime: Runtime) => void}
 */
export const keepSchemes = ({ find, hooks }) => {
  /**
   * The URL of the fallback page, by what stands in for it.
   * @type {Map<string, string>}
   */
  const ways = new Map();
  let isEarly = document.readyState != "complete";
  hooks.element.push((element) => {
    const way = isEarly && element.getAttribute("href");
    const [found] = way ? find(way) : [];
    if (!way || !found?.entry.scheme || found.start) return;
    ways.set(found.entry.scheme + found.mark, way);
    element.setAttribute("href", found.entry.scheme + found.mark);
  });
  // Reader view has no touch, so there the link must lead to the value.
  addEventListener("load", () =>
    setTimeout(() => {
      isEarly = false;
      for (const link of document.links) {
        const way = ways.get(link.getAttribute("href") ?? "");
        if (way) link.href = way;
      }
    }),
  );
};

/**
 * A script that looks inside a host may keep a model of the page and patch it by position, as a
 * virtual DOM does. Were the hosts to go at the touch, its patches would miss, and leave one
 * person's value beside another's name.
 * @type {(runtime: Runtime) => void}
 */
export const noticeModels = ({ Host, hosts, isAtWork, unwrap }) => {
  for (const name of ["childNodes", "firstChild"])
    Object.defineProperty(Host.prototype, name, {
      configurable: true,
      get() {
        hosts.stay ||= !isAtWork();
        return Reflect.get(Node.prototype, name, this);
      },
    });

  hosts.keep = (host, text) => {
    // A screen reader is on the control with the focus, so that stays until the focus moves on.
    const control = /** @type {HTMLElement | null} */ (
      host == hosts.pressed ? host.querySelector("a:focus") : null
    );
    // A clone that a script has yet to place stays too.
    if (!hosts.stay && !control && host.parentNode) return false;
    if (control) {
      control.tabIndex = -1;
      control.onblur = () => hosts.stay || control.matches(":focus") || unwrap(host, text);
    }
    const words = wordsOf(host);
    for (const name of ["href", "lang", "role", "data-ft-role"]) words.removeAttribute(name);
    host.removeAttribute("data-ft-show");
    write(guardOf(host), "");
    write(words, text);
    return true;
  };
};

/**
 * A service worker that keeps the page for offline use does not know of our files. They are put in
 * each cache that holds the page, where its worker looks for them.
 */
export const keepOffline = async () => {
  const worker = navigator.serviceWorker;
  if (!worker) return;
  await worker.ready;
  const tags = /** @type {NodeListOf<HTMLLinkElement & HTMLScriptElement>} */ (
    document.querySelectorAll("link[data-falsetrail],link[href*='.ft-'],script[data-falsetrail]")
  );
  for (const name of await caches.keys()) {
    const cache = await caches.open(name);
    if (!(await cache.match(location.href, { ignoreSearch: true }))) continue;
    for (const url of [...tags].map((tag) => tag.href || tag.src))
      if (!(await cache.match(url))) await cache.add(url);
  }
};
