// Tells a person's action from a scraper's or a script's.
//
// At the level "reveal", which every automated browser gets, nothing is drawn. A press on a "Show"
// control puts all the values back.

import { CONTROL, isAutomated, isElement, isLoading, makeLink, wordsOf } from "../common.js";
import { hosts } from "./hosts.js";
import { find, remember, visitor } from "./record.js";
import { look, openAll, roots } from "./watch.js";

const SHOW = "ft-v[data-ft-show]";

/**
 * For an automated browser, make a host as that level writes it. The stylesheet then draws none.
 * @type {(host: Element) => void}
 */
export const makeControl = (host) => {
  if (!isAutomated || host.hasAttribute("data-ft-show")) return;
  const words = wordsOf(host),
    kind = /^\[([^;]*).*\]$/s.exec(words.textContent)?.[1],
    show = document.head?.querySelector("[data-ft-label]")?.getAttribute("data-ft-label");
  host.setAttribute("data-ft-show", kind ? (show ?? "Show {}").split("{}").join(kind) : "");
  if (kind && !words.closest(CONTROL)) makeLink(words);
};

/**
 * Tell screen readers that a link which shows the values is a button.
 * @type {(element: Element) => void}
 */
export const markControl = (element) => {
  if (element.localName != "ft-v" || !element.matches(SHOW) || element.className) return;
  const control = element.querySelector("a") ?? element.closest(CONTROL);
  if (!control?.matches("a:not([role])")) return;
  control.setAttribute("role", "button");
  control.setAttribute("data-ft-role", "");
  remember(control);
};

/**
 * Whether an event presses a control.
 * @type {(event: Event) => boolean}
 */
const isPress = (event) => {
  const { type, key } = /** @type {KeyboardEvent} */ (event);
  const isKey = key == " " || key == "Enter";
  if (!isKey && type != "click" && type != "pointerdown") return false;
  const path = /** @type {Node[]} */ (event.composedPath()).filter(isElement);
  const control = path.find((node) => node.matches(CONTROL));
  const host = path.find((node) => node.matches(SHOW)) ?? control?.querySelector(SHOW);
  const ways = host || isKey ? [] : path.flatMap((node) => find(node.getAttribute("href") ?? ""));
  // A link that waits is followed at once, to its true target.
  if (!host) return ways.some(({ entry }) => entry.waits);
  // Where the values did not load, the link is followed, to the page that draws them.
  if (type == "pointerdown" || host.className) return false;
  event.preventDefault();
  event.stopPropagation();
  hosts.pressed = host;
  return true;
};

/**
 * Firefox starts a drag in the first box of an element whose content has just been replaced.
 * @type {(event: PointerEvent) => void}
 */
const aim = ({ x, y }) => {
  const selection = getSelection(),
    caret = document.caretPositionFromPoint?.(x, y);
  if (caret && selection?.isCollapsed && caret.offsetNode === selection.anchorNode)
    selection.collapse(caret.offsetNode, caret.offset);
};

/** Pixels. A pointer that moves further while it is down is dragging. */
const SLOP = 16;
/**
 * The press under which restoring moved the page, and what it had come down on.
 * @type {[event: MouseEvent, hit?: Node] | undefined}
 */
let moved;
/** @type {Event | undefined} */
let passed;

/**
 * Give that press's click to what the person aimed at. True if the event was for something else.
 * @type {(event: MouseEvent) => boolean | void}
 */
const passOn = (event) => {
  const [down, hit] = moved ?? [];
  if (event != down) moved = undefined;
  if (!down || !hit || !/click/.test(event.type) || event.composedPath()[0] == hit) return;
  if (Math.hypot(event.x - down.x, event.y - down.y) > SLOP) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  hit.dispatchEvent((passed = new MouseEvent(event.type, event)));
  return true;
};

/** @type {(event: any) => void} */
const touch = (event) => {
  if (!(event.isTrusted || event == passed) || passOn(event)) return;
  look(isLoading() ? roots : []);
  const presses = !visitor.pressed && isPress(event);
  if (visitor.touched && !presses) return;
  visitor.touched = true;
  visitor.pressed ||= presses;
  /** @type {Node[]} */
  const path = event.type == "pointerdown" ? event.composedPath() : [];
  hosts.hit = path[0];
  openAll();
  if (!hosts.hit) return;
  hosts.hit = undefined;
  if (document.elementFromPoint(event.x, event.y) != event.target)
    moved = [event, path.find((node) => node.isConnected)];
  const once = { capture: true, once: true };
  addEventListener("mousemove", (move) => move.buttons && aim(event), once);
};

/**
 * Moves, the wheel and focus are no touch: scrapers and scripts make those.
 * @type {(root: Document | ShadowRoot) => void}
 */
export const listen = (root) => {
  for (const type of "keydown pointerdown click auxclick beforeinput copy beforeprint".split(" "))
    (root == document ? window : root).addEventListener(type, touch, true);
  // Such as for the find bar. A script that focuses a frame blurs the window too.
  if (root == document)
    addEventListener("blur", (event) => setTimeout(() => document.hasFocus() || touch(event)));
};
