// Never published. `protect` runs it before a page's scripts, to learn whether they need the true
// characters of a value. See scripts_first.py.

import { addOn } from "../common.js";

/** A timer that is set for longer is a carousel's or a poll's, and no part of starting up. */
const LONGEST_TIMER_MS = 1500;
const MOST_OF_A_KIND = 4,
  MOST_CONTROLS = 40;
/** Each is called with the truth too, and the results are compared. */
const COMPARED =
  "includes startsWith endsWith indexOf lastIndexOf search match split replace replaceAll";
const SEARCH_KEYS = ["q", "s", "query", "search", "filter"];
const FIELDS = "textarea,input:is(:not([type]),[type=text],[type=search],[type=email],[type=tel])";
const CONTROLS =
  "button,th,summary,select,[onclick],[role=button],[tabindex],[data-sort],a[href^='#'],a[href^='mailto:'],a[href^='tel:'],a:not([href]),input[type=button],input[type=checkbox]";

/** @type {Runtime | undefined} */
let runtime;
let need = "";

/**
 * Notices when a script does something with a stand-in that would come out otherwise with the truth.
 * Copying one, trimming it or joining it to other text is no such thing.
 * @type {(runtime: Runtime) => void}
 */
const watchStrings = ({ find, isAtWork, resolve }) => {
  let isJudging = false;

  /** @type {(value: unknown, depth?: number) => boolean} */
  const holdsStandIn = (value, depth = 0) => {
    if (typeof value == "string") return find(value).length > 0;
    if (!depth || !value || typeof value != "object" || value instanceof Node) return false;
    return Object.values(value).some((each) => holdsStandIn(each, depth - 1));
  };
  /** @type {(value: unknown) => unknown} A pattern keeps its position between two uses. */
  const unused = (value) => (value instanceof RegExp ? new RegExp(value) : value);
  /** @type {(value: unknown) => unknown} */
  const truth = (value) => (typeof value == "string" ? resolve(value, true) : unused(value));
  /**
   * Positions shift with a stand-in's length, and then count in the same text.
   * @type {(result: unknown) => string}
   */
  const outcome = (result) =>
    JSON.stringify(typeof result == "number" ? Math.sign(result) : [result].flat().map(truth));

  /** @typedef {(real: Function, self: any, args: any[]) => boolean} Test Of one call. */
  /** @type {(owner: any, name: string, matters: Test) => void} */
  const hook = (owner, name, matters) => {
    const key = Object.getOwnPropertyDescriptor(owner, name)?.set ? "set" : "value";
    const real = Object.getOwnPropertyDescriptor(owner, name)?.[key];
    if (!real) return;
    /** @type {(real: Function, self: unknown, args: unknown[]) => void} */
    const judge = (real, self, args) => {
      if (isJudging || isAtWork()) return;
      isJudging = true;
      try {
        if (matters(real, self, args)) need ||= name;
      } catch {
        // The script's own call will throw in the same way.
      }
      isJudging = false;
    };
    /** @type {ProxyHandler<Function>} */
    const judging = {
      apply: (real, self, args) => (judge(real, self, args), Reflect.apply(real, self, args)),
      construct: (real, args, as) => (judge(real, null, args), Reflect.construct(real, args, as)),
    };
    Object.defineProperty(owner, name, { [key]: new Proxy(real, judging) });
  };

  /** @type {Test} */
  const differs = (real, self, args) => {
    if (!holdsStandIn(self) && !holdsStandIn(args[0])) return false;
    // A callback must not run twice, and only what it would be called with counts.
    const given = args.map((each) => (typeof each == "function" ? "<$&>" : each));
    const [first, ...rest] = [self, ...given].map(unused);
    return outcome(real.apply(first, rest)) != outcome(real.apply(truth(self), given.map(truth)));
  };
  for (const name of COMPARED.split(" ")) hook(String.prototype, name, differs);
  for (const name of ["exec", "test"]) hook(RegExp.prototype, name, differs);
  hook(String.prototype, "matchAll", (_, self, [pattern]) =>
    differs(String.prototype.match, self, [pattern]),
  );

  for (const name of ["slice", "substring", "substr"])
    hook(String.prototype, name, (real, self, args) => {
      const found = find(String(self)),
        part = found.length ? real.apply(self, args) : "",
        from = self.indexOf(part);
      const cuts = part ? [from, from + part.length] : [];
      return cuts.some((cut) => found.some(({ start, end }) => start < cut && cut < end));
    });
  // An index is made so. A link's target is lower-cased to compare it with the page's own.
  for (const name of ["toLowerCase", "toUpperCase", "toLocaleLowerCase", "toLocaleUpperCase"])
    hook(String.prototype, name, (_, self) =>
      find(String(self)).some(({ entry }) => !entry.scheme),
    );

  /** @type {[owner: unknown, names: string, depth: number][]} */
  const takers = [
    [String.prototype, "localeCompare", 1],
    [Array.prototype, "sort toSorted", 3],
    // These take it out of the page, where no touch can reach it.
    [window, "encodeURIComponent btoa open alert prompt Blob", 2],
    [self.Clipboard?.prototype ?? {}, "writeText", 1],
    [DataTransfer.prototype, "setData", 1],
    [HTMLInputElement.prototype, "value", 1],
    [HTMLTextAreaElement.prototype, "value", 1],
    [CanvasRenderingContext2D.prototype, "fillText", 1],
  ];
  for (const [owner, names, depth] of takers)
    for (const name of names.split(" "))
      hook(owner, name, (_, self, args) => {
        const isData = typeof self == "string" || Array.isArray(self);
        return holdsStandIn(args, depth) || (isData && holdsStandIn(self, depth));
      });
  self.navigation?.addEventListener("navigate", (event) => {
    if (holdsStandIn(event.destination.url)) need ||= "location";
  });
};

addOn("probe", (started) => watchStrings((runtime = started)));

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
  const isList = element instanceof HTMLSelectElement;
  if (isList) element.selectedIndex = element.length - 1;
  for (const type of isList ? ["input", "change"] : ["mouseover", "mousedown", "mouseup", "click"])
    element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
};

const probe = {
  /**
   * Before the page's scripts: have its URL hold a search for this value.
   * @type {(value: string) => void}
   */
  search(value) {
    if (self != top) return;
    const query = new URLSearchParams(SEARCH_KEYS.map((key) => [key, value]));
    history.replaceState(null, "", `?${query}`);
    const { get } = URLSearchParams.prototype;
    URLSearchParams.prototype.get = function (/** @type {string} */ key) {
      return get.call(this, key) ?? value;
    };
    URLSearchParams.prototype.has = () => true;
  },

  /** Wait for the timers that are set now. */
  rest: () => new Promise((done) => wait(done, Math.max(busyUntil - performance.now(), 0) + 5)),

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
        const submit = new Event("submit", { bubbles: true, cancelable: true });
        field.closest("form")?.dispatchEvent(submit);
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
