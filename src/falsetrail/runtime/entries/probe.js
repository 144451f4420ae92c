// Never published. `protect` runs it before a page's scripts, to learn whether they need the true
// characters of a value. See scripts_first.py.

import { addOn } from "../add_on.js";
import { watchStrings } from "../probe/strings.js";

/** A timer that is set for longer is a carousel's or a poll's, and no part of starting up. */
const LONGEST_TIMER_MS = 1500;
const MOST_OF_A_KIND = 4,
  MOST_CONTROLS = 40;
const SEARCH_KEYS = ["q", "s", "query", "search", "filter"];
const FIELDS = "textarea,input:is(:not([type]),[type=text],[type=search],[type=email],[type=tel])";
const CONTROLS =
  "button,th,summary,select,[onclick],[role=button],[tabindex],[data-sort],a[href^='#'],a[href^='mailto:'],a[href^='tel:'],a:not([href]),input[type=button],input[type=checkbox]";

/** @type {import("../add_on.js").Runtime | undefined} */
let runtime;
let need = "";

addOn("probe", (started) => {
  runtime = started;
  watchStrings(started, (what) => (need ||= what));
});

const { setTimeout: wait } = window;
let busyUntil = 0;
window.setTimeout = new Proxy(wait, {
  apply(real, self, args) {
    if (args[1] > 0 && args[1] <= LONGEST_TIMER_MS)
      busyUntil = Math.max(busyUntil, performance.now() + +args[1]);
    return Reflect.apply(real, self, args);
  },
});
window.open = () => null;

/** @type {(element: Element) => void} */
const work = (element) => {
  if (element instanceof HTMLSelectElement) element.selectedIndex = element.length - 1;
  for (const type of element instanceof HTMLSelectElement
    ? ["input", "change"]
    : ["mouseover", "mousedown", "mouseup", "click"])
    element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
};

const probe = {
  /**
   * Before the page's scripts: have its URL hold a search for this value.
   * @type {(value: string) => void}
   */
  search(value) {
    if (self != top) return;
    history.replaceState(
      null,
      "",
      `?${new URLSearchParams(SEARCH_KEYS.map((key) => [key, value]))}`,
    );
    const { get } = URLSearchParams.prototype;
    URLSearchParams.prototype.get = function (/** @type {string} */ key) {
      return get.call(this, key) ?? value;
    };
    URLSearchParams.prototype.has = () => true;
  },

  /**
   * Wait for the timers that are set now.
   * @type {(more?: number) => Promise<void>}
   */
  rest: (more = 0) =>
    new Promise((done) => wait(done, Math.max(busyUntil - performance.now(), more) + 5)),

  /** As a person's first action does, at either level. */
  touch() {
    if (!runtime) return;
    runtime.visitor.touched = runtime.visitor.pressed = true;
    runtime.openAll();
  },

  /**
   * Given a value, type it into each field, and work the controls. Returns what needed a value, or "".
   * @type {(value: string | null) => Promise<string>}
   */
  async use(value) {
    if (value === null) return need;
    addEventListener("click", (event) => event.preventDefault());
    for (const field of [...document.querySelectorAll(FIELDS)].slice(0, MOST_OF_A_KIND))
      for (const text of [value, ""]) {
        /** @type {HTMLInputElement} */ (field).value = text;
        for (const type of ["keydown", "input", "keyup", "change", "search"])
          field.dispatchEvent(new KeyboardEvent(type, { bubbles: true }));
        field
          .closest("form")
          ?.dispatchEvent(new Event("submit", { bubbles: true, cancelable: true }));
        if (!need) await probe.rest();
      }
    const counts = new Map();
    const controls = [...document.querySelectorAll(CONTROLS)].filter(({ localName, className }) => {
      const kind = `${localName} ${className}`;
      return counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind) <= MOST_OF_A_KIND;
    });
    for (const control of controls.slice(0, MOST_CONTROLS)) {
      if (!need) work(control);
      // Such as for a handler that awaits the clipboard's permission.
      await null;
    }
    if (!need) await probe.rest();
    return need;
  },
};
Object.assign(self, { falsetrailNeeds: probe });
