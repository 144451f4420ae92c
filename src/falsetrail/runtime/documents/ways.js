// At the touch, each way to a guarded document comes to lead to its original.

/** @type {Record<string, string | undefined>} */
const TARGETS = {
  a: "href",
  area: "href",
  iframe: "src",
  embed: "src",
  object: "data",
  form: "action",
};

/** @type {(runtime: import("../add_on.js").Runtime, originals: import("./originals.js").Originals) => void} */
export const leadToOriginals = ({ hooks, roots, visitor }, originals) => {
  /** @type {(element: Element) => void} */
  const lead = (element) => {
    const attribute = TARGETS[element.localName];
    const written = attribute && element.getAttribute(attribute);
    const url = written && originals(written, element.hasAttribute("data-ft-document"));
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

  let isOpen = false;
  const open = () => {
    if (!isOpen) leadScripts();
    isOpen = true;
    for (const root of roots) root.querySelectorAll(Object.keys(TARGETS).join()).forEach(lead);
  };
  hooks.touch.push(open);
  hooks.element.push((element) => isOpen && lead(element));
  if (visitor.touched) open();

  // A press in a frame reaches no listener of the page, but takes the focus from it.
  addEventListener("blur", () =>
    setTimeout(() => {
      const isInFrame = document.activeElement?.matches("iframe,embed,object");
      if (isInFrame && navigator.userActivation?.hasBeenActive) open();
    }),
  );
};
