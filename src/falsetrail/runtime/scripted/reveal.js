// At the level "reveal" nothing is drawn, and a press on a control puts all the values back.

import { CONTROL, isElement } from "../core/nodes.js";

const SHOW = "ft-v[data-ft-show]";

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const offerControls = ({ find, hooks, hosts, remember, unwrap }) => {
  hooks.element.push((element) => {
    if (element.localName != "ft-v" || !element.matches(SHOW) || element.className) return;
    const control = element.querySelector("a") ?? element.closest(CONTROL);
    if (!control?.matches("a:not([role])")) return;
    control.setAttribute("role", "button");
    control.setAttribute("data-ft-role", "");
    remember(control);
  });

  /**
   * A screen reader is on this node, so it becomes the value until the focus moves on.
   * @type {(host: Element) => void}
   */
  const keepFocus = (host) => {
    const control = /** @type {HTMLElement | null} */ (host.querySelector("a:focus"));
    if (!control) return;
    control.tabIndex = -1;
    control.onblur = () =>
      hosts.stay || control.matches(":focus") || unwrap(host, host.textContent);
  };

  hooks.isPress = (event) => {
    const { type, key } = /** @type {KeyboardEvent} */ (event);
    const isKey = key == " " || key == "Enter";
    if (!isKey && type != "click" && type != "pointerdown") return false;
    const path = /** @type {Node[]} */ (event.composedPath()).filter(isElement);
    const control = path.find((node) => node.matches(CONTROL));
    const host = path.find((node) => node.matches(SHOW)) ?? control?.querySelector(SHOW);
    // A link that waits is followed at once, to its true target.
    if (!host)
      return (
        !isKey &&
        path.some((node) => find(node.getAttribute("href") ?? "").some(({ entry }) => entry.waits))
      );
    // Where the values did not load, the link is followed, to the page that draws them.
    if (type == "pointerdown" || host.className) return false;
    event.preventDefault();
    event.stopPropagation();
    keepFocus(host);
    return true;
  };
};
