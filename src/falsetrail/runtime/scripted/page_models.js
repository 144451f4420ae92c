// A script that looks inside a host may keep a model of the page and patch it by position, as a
// virtual DOM does. Were the hosts to go at the touch, its patches would miss, and leave one
// person's value beside another's name.

import { write } from "../core/nodes.js";

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const noticeModels = ({ Host, hosts, isAtWork }) => {
  for (const name of ["childNodes", "firstChild"])
    Object.defineProperty(Host.prototype, name, {
      configurable: true,
      get() {
        hosts.stay ||= !isAtWork();
        return Reflect.get(Node.prototype, name, this);
      },
    });

  hosts.keep = (host, text) => {
    // So does the reveal control with the focus, and a clone that a script has yet to place.
    const isFocused = host.hasAttribute("data-ft-show") && host.querySelector("[tabindex]");
    if (!hosts.stay && !isFocused && host.parentNode) return false;
    const guard = host.querySelector("ft-s"),
      words = host.querySelector("ft-w a") ?? host.querySelector("ft-w");
    if (!guard || !words) return false;
    for (const name of ["href", "lang", "role", "data-ft-role"]) words.removeAttribute(name);
    host.removeAttribute("data-ft-show");
    write(guard, "");
    write(words, text);
    return true;
  };
};
