// Small things that hold no state, so that each bundle may have its own copy.

/**
 * An add-on is a bundle that only some pages load. It shares the core's record, observer and touch.
 * `start` is called once the core runs, and only once for each `name`.
 * @type {(...addOn: AddOn) => void}
 */
export const addOn = (...addOn) =>
  void (self.falsetrailAddOns ||= /** @type {AddOn[]} */ ([])).push(addOn);

/** A browser under automation says so, as the WebDriver standard asks. It gets the level "reveal". */
export const isAutomated = navigator.webdriver;

/** A link inside one of these would be invalid, or would take its clicks. */
export const CONTROL = "a,button,summary";
/** Our elements would not be drawn in these, or would become part of what a person edits. */
export const UNDRAWABLE =
  "script,style,title,textarea,select,datalist,noscript,svg,math,[contenteditable]:not([contenteditable=false])";

/** @type {(node: Node | null) => node is Element} */
export const isElement = (node) => node?.nodeType == 1;

/** @type {(node: Node | null) => node is Text} */
export const isText = (node) => node?.nodeType == 3;

export const isLoading = () => document.readyState == "loading";

/**
 * Whether the parser may still be inside a node. It can stop anywhere in the last element.
 * @type {(node: Node | null) => boolean}
 */
export const isUnfinished = (node) =>
  isLoading() &&
  (!isElement(node) ||
    node == document.body ||
    (!node.nextSibling && isUnfinished(node.parentNode)));

/**
 * The host that a node is in, or else the node.
 * @type {(node: Node) => Node}
 */
export const hostOr = (node) =>
  (isElement(node) ? node : node.parentElement)?.closest("ft-v") ?? node;

/** @type {(name: string, textContent?: string) => HTMLElement} */
export const create = (name, textContent = "") =>
  Object.assign(document.createElement(name), { textContent });

/** @type {(rules: string) => CSSStyleSheet} */
export const sheetOf = (rules) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  return sheet;
};

/** @type {(text: string) => string} */
export const cssString = (text) =>
  `"${text.replace(/["\\\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `)}"`;

/**
 * Keeps the text node, which a script may hold.
 * @type {(element: Element, text: string) => void}
 */
export const write = (element, text) => {
  if (isText(element.firstChild)) element.firstChild.data = text;
  else element.append(text);
};

/** @type {(host: Element) => Element} */
export const guardOf = (host) =>
  host.querySelector("ft-s") ??
  host.insertBefore(Object.assign(create("ft-s"), { ariaHidden: "true" }), host.firstElementChild);

/** @type {(host: Element) => Element} */
export const wordsOf = (host) =>
  host.querySelector("ft-w a") ?? host.querySelector("ft-w") ?? host.appendChild(create("ft-w"));

/**
 * Make a host's words a link, for the level "reveal".
 * @type {(words: Element) => void}
 */
export const makeLink = (words) =>
  words.replaceChildren(Object.assign(create("a", words.textContent), { href: "" }));

/** @type {(code: string) => any} */
export const decode = (code) =>
  JSON.parse(
    new TextDecoder().decode(
      new Uint8Array(code.length / 2).map(
        (_, at) => code.charCodeAt(2 * at) * 16 + code.charCodeAt(2 * at + 1) - 97 * 17,
      ),
    ),
  );
