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

/**
 * With `waits`, as at the reveal level, only a press on a way or on a reveal control counts.
 * @param {import("../add_on.js").Runtime} runtime
 * @param {import("./originals.js").Originals} originals
 * @param {boolean} waits
 */
export const leadToOriginals = ({ hooks, roots, visitor }, originals, waits) => {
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

  let isOpen = false,
    isTouched = false;
  const open = () => {
    isOpen = true;
    for (const root of roots) root.querySelectorAll(Object.keys(TARGETS).join()).forEach(lead);
  };
  const touch = () => {
    if (!isTouched) leadScripts();
    isTouched = true;
    if (!waits || visitor.pressed) open();
  };
  hooks.touch.push(touch);
  hooks.element.push((element) => isOpen && lead(element));
  if (visitor.touched) touch();

  // Enter makes a click. The menu key and a long press make a context menu.
  for (const type of ["pointerdown", "click", "contextmenu"])
    addEventListener(
      type,
      (event) => {
        const path = event.isTrusted && !isOpen ? event.composedPath() : [];
        if (path.some((node) => node instanceof Element && originalOf(node))) open();
      },
      true,
    );

  // A press in a frame reaches no listener of the page, but takes the focus from it.
  addEventListener("blur", () =>
    setTimeout(() => {
      const isInFrame = document.activeElement?.matches("iframe,embed,object");
      if (isInFrame && navigator.userActivation?.hasBeenActive) open();
    }),
  );
};
