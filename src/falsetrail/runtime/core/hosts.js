// The element in which a value is drawn: <ft-v><ft-s>MARK</ft-s><ft-w>WORDS</ft-w></ft-v>
//
// The page names the place in `src` and `class`. Once that is entered in the record the mark alone
// counts, so a script that patches one host's text over another's moves the value with it.

import { create, cssString, guardOf, isText, sheetOf, wordsOf, write } from "../common.js";
import { enter, isOpen, record, remember } from "./record.js";
import { setOf } from "./sets.js";
import { makeControl } from "./touch.js";

/**
 * @typedef {object} State
 * @property {import("./record.js").Entry} [entry] What it stands for.
 * @property {ShadowRoot} [root]
 * @property {string | null} [src] The place that it last named.
 * @property {string} [number]
 *
 * @typedef {object} Hosts
 * @property {EventTarget} [hit] What a pointer is coming down on.
 * @property {Element} [pressed] The reveal control that was pressed.
 * @property {(host: Element, text: string) => boolean} [keep] Puts the truth in a host that must stay.
 * @property {(host: Element, span: string, text: string) => string} [rules] Draws one another way.
 * @property {boolean} [stay] Whether all must: see site_scripts.js.
 */

/** @type {Hosts} */
export const hosts = {};
/** @type {WeakMap<Element, State>} */
const states = new WeakMap();
/** @type {Map<Element, string>} */
const undrawn = new Map();
/** No box of their own, so that the site's layout and its universal rules do not see them. */
const BOXLESS =
  ":host,span,span::after,::slotted(ft-s){all:unset!important;display:var(--ft-box,contents)!important}:host([data-ft-line]),span::after{pointer-events:none!important}" +
  ":host::after,::slotted(:not(ft-s)){display:none!important}:host::after{content:none!important}";

/** @type {(host: Element) => State} */
const stateOf = (host) => {
  const state = states.get(host) ?? {};
  states.set(host, state);
  return state;
};

/**
 * Generated content in a closed root is seen and spoken, yet is in no node and no attribute. Its
 * alternative text is spoken in reading order, where the content would be in drawing order.
 */
export const drawHosts = () => {
  if (!undrawn.size) return;
  const rules = [...undrawn].map(([host, value], index) => {
    const text = cssString(value),
      own = `.v${index}::after{content:${text}!important;content:${text}/${text}!important}`;
    return hosts.rules?.(host, `.v${index}`, text) || own;
  });
  const sheets = [sheetOf(BOXLESS + rules.join(""))];
  [...undrawn.keys()].forEach((host, index) => {
    const root = (stateOf(host).root ||= host.attachShadow({ mode: "closed" }));
    // The mark is laid out before the value, and so is the guard that markup.py explains.
    const span = create("span");
    span.className = `v${index}`;
    root.adoptedStyleSheets = sheets;
    root.replaceChildren(span);
    (host.hasAttribute("data-ft-leads") ? root : span).append(create("slot"));
  });
  undrawn.clear();
};

/**
 * Show what is in it as it is.
 * @type {(host: Element, state: State) => void}
 */
const undraw = (host, state) => {
  undrawn.delete(host);
  state.entry = undefined;
  if (state.root) state.root.adoptedStyleSheets = [];
};

/**
 * Replace an element by text, which joins its neighbours.
 * @type {(element: Element, text: string) => void}
 */
export const unwrap = (element, text) => {
  const { previousSibling: before, nextSibling: after } = element;
  // Joining takes a node away, and the browser drops a press or a drag on a node that is gone.
  if (element.parentNode !== hosts.hit) {
    if (isText(after)) ((text += after.data), after.remove());
    if (isText(before)) (before.appendData(text), (text = ""));
  }
  if (text) element.replaceWith(text);
  else element.remove();
};

/** @type {(host: Element, state: State, text: string, force?: boolean) => void} */
const open = (host, state, text, force) => {
  undrawn.delete(host);
  if (!force && hosts.keep?.(host, text)) undraw(host, state);
  else unwrap(host, text);
};

/**
 * Enter the place that a host names. False while its values are not there.
 * @type {(host: Element, state: State) => boolean}
 */
const stamp = (host, state) => {
  const src = host.getAttribute("src");
  // A library that morphs one page into the next reuses our element for another place.
  const number = /ft(\d+)/.exec(host.className)?.[1] ?? (src != state.src && state.number);
  if (!number || !src) return true;
  makeControl(host);
  const text = setOf(host)?.[+number];
  if (typeof text != "string") return false;
  const label = host.getAttribute("data-ft-show"),
    words = wordsOf(host);
  if (label) write(words, label);
  write(guardOf(host), enter({ text, words: words.textContent, waits: label !== null }));
  host.removeAttribute("class");
  state.src = src;
  state.number = number;
  return true;
};

/**
 * Draw a host or put its value back. `force` puts it back before the touch.
 * @type {(host: Element, force?: boolean) => "waits" | "is content" | void}
 */
export const seeHost = (host, force) => {
  const state = stateOf(host);
  if (!stamp(host, state)) return "waits";
  const guard = host.querySelector("ft-s"),
    entry = record.get(guard?.textContent ?? "");
  // A script has written something else in the value's place.
  const isOverwritten = entry && entry == state.entry && wordsOf(host).textContent != entry.words;
  if (isOverwritten) write(guardOf(host), "");
  if (!entry || isOverwritten) {
    undraw(host, state);
    return "is content";
  }
  // A host that was in another document has lost its styles.
  const isDrawn = state.entry == entry && state.root?.adoptedStyleSheets.length;
  state.entry = entry;
  if (force || isOpen(entry)) return open(host, state, entry.text, force);
  remember(host);
  if (!entry.waits && !isDrawn && host.isConnected) undrawn.set(host, entry.text);
};

/**
 * The short way, for the thousands at a touch. False if it needs `seeHost`.
 * @type {(host: Element) => boolean}
 */
export const openDrawn = (host) => {
  const state = states.get(host);
  // What was done to a host outside the page went unseen.
  if (!state?.entry || !isOpen(state.entry) || !host.isConnected) return false;
  open(host, state, state.entry.text);
  return true;
};
