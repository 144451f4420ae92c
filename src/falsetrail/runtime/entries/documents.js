// At the touch, each way to a guarded document comes to lead to its original.

import { addOn, decode, isAutomated } from "../common.js";

/** @type {Record<string, string | undefined>} */
const TARGETS = {
  a: "href",
  area: "href",
  iframe: "src",
  embed: "src",
  object: "data",
  form: "action",
};

/** The link to a file whose own address is gone has that address after its "#". */
const HELD = /\/documents-[a-p]+(?:\.html)?#/;

/**
 * A site answers to both schemes, with "www." and without.
 * @type {(url: URL) => string}
 */
const bare = (url) => url.host.replace(/^www\./, "") + decodeURIComponent(url.pathname);

/**
 * A URL in the form of `written`, since styles give a link with a host an outside-link arrow.
 * @type {(url: URL, written: string) => string}
 */
const inFormOf = ({ href, origin }, written) => {
  if (/^\s*(\w+:|\/\/)/.test(written) || !document.baseURI.startsWith(`${origin}/`)) return href;
  if (/^\s*\//.test(written)) return href.slice(origin.length);
  let up = "";
  while (!href.startsWith(new URL(up || ".", document.baseURI).href)) up += "../";
  return up + href.slice(new URL(up || ".", document.baseURI).href.length);
};

const script = /** @type {HTMLScriptElement} */ (document.currentScript);
// Not script.src, which a later <base> bends.
const home = new URL(script.getAttribute("src") ?? "", location.href);
const siteRoots = ["..", ...(script.dataset.roots?.split(" ") ?? [])].map((root) =>
  bare(new URL(root, home)),
);
const { files, via, suffixes = [] } = site;
/** @type {Record<string, string>} */
const digests = files ? decode(files)[0] : {};

/** @type {(url: URL, name: string, isDocument?: boolean) => string | false | undefined} */
const secondAddress = ({ pathname, search }, name, isDocument) => {
  const own = name.replace(/.*\//, "");
  if (!via)
    return Object.hasOwn(digests, name) && `${digests[name]}/${encodeURIComponent(own)}${search}`;
  // A server does not know what its documents hold until it is asked for them.
  const isNamedSo = suffixes.some((suffix) => own.toLowerCase().endsWith(suffix));
  const isLed = /[?&]falsetrail=/.test(search);
  return (isDocument || isNamedSo) && !isLed && via + encodeURIComponent(pathname + search);
};

/** @type {(written: unknown, isDocument?: boolean) => string | undefined} */
const originals = (written, isDocument) => {
  try {
    const target = `${written}`.split(HELD).pop() ?? "",
      url = new URL(target, document.baseURI);
    // Not webcal: a calendar that is subscribed to needs an address that stays.
    if (!/^(https?|file):/.test(url.protocol)) return;
    for (const root of siteRoots) {
      const address =
        bare(url).startsWith(root) && secondAddress(url, bare(url).slice(root.length), isDocument);
      if (address) return inFormOf(new URL(address + url.hash, home), target);
    }
  } catch {
    // It is no URL, and so no way to a document.
  }
};

/** @type {(element: Element) => string | undefined} */
const originalOf = (element) => {
  const written = element.getAttribute(TARGETS[element.localName] ?? "");
  return written ? originals(written, element.hasAttribute("data-ft-document")) : undefined;
};

/** @type {(element: Element) => void} */
const lead = (element) => {
  const attribute = TARGETS[element.localName],
    url = attribute && originalOf(element);
  if (!url) return;
  // A frame that is out of the page takes its new address with no entry in the history.
  const { parentNode, nextSibling } = element,
    isFrame = attribute == "src" || attribute == "data";
  if (isFrame) element.remove();
  try {
    element.setAttribute(attribute, url);
  } finally {
    if (isFrame) parentNode?.insertBefore(element, nextSibling);
  }
};

/** @type {<T>(url: T) => T | string} */
const led = (url) => originals(url) ?? url;

// The site's scripts may open the file with no link in the page.
const leadScripts = () => {
  const { open, fetch } = window,
    { click } = HTMLElement.prototype;
  window.open = (url, ...rest) => open(url && led(url), ...rest);
  window.fetch = (url, ...rest) => fetch(url instanceof Request ? url : led(url), ...rest);
  HTMLAnchorElement.prototype.click = function () {
    lead(this);
    click.call(this);
  };
  self.navigation?.addEventListener("navigate", (event) => {
    const url = event.cancelable && originals(event.destination.url);
    if (!url) return;
    event.preventDefault();
    location.assign(url);
  });
};

addOn("documents", ({ hooks, roots, visitor }) => {
  // At the reveal level, only a press on a way or on a reveal control counts.
  const waits = site.waits || isAutomated;
  let isOpen = false,
    isTouched = false;
  const open = () => {
    isOpen = true;
    for (const root of roots) root.querySelectorAll(Object.keys(TARGETS).join()).forEach(lead);
  };
  const follow = () => {
    if (visitor.touched && !isTouched) leadScripts();
    isTouched = visitor.touched;
    if (!isOpen && (waits ? visitor.pressed : isTouched)) open();
  };
  hooks.done.push(follow);
  hooks.element.push((element) => isOpen && lead(element));
  follow();

  // Enter makes a click. The menu key and a long press make a context menu.
  /** @type {(event: Event) => void} */
  const press = (event) => {
    const path = event.isTrusted && !isOpen ? event.composedPath() : [];
    if (path.some((node) => node instanceof Element && originalOf(node))) open();
  };
  for (const type of ["pointerdown", "click", "contextmenu"]) addEventListener(type, press, true);

  // A press in a frame reaches no listener of the page, but takes the focus from it.
  addEventListener("blur", () =>
    setTimeout(() => {
      const isInFrame = document.activeElement?.matches("iframe,embed,object");
      if (isInFrame && navigator.userActivation?.hasBeenActive) open();
    }),
  );
});
