// Notices when a script does something with a stand-in that would come out otherwise with the truth.
// Copying one, trimming it or joining it to other text is no such thing.

/** @import { Runtime } from "../add_on.js" */

/** Each is called with the truth too, and the results are compared. */
const COMPARED =
  "includes startsWith endsWith indexOf lastIndexOf search match split replace replaceAll";

/** @type {(runtime: Runtime, report: (what: string) => void) => void} */
export const watchStrings = ({ find, isAtWork, resolve }, report) => {
  let isJudging = false;

  /** @type {(value: unknown, depth?: number) => boolean} */
  const holdsStandIn = (value, depth = 0) => {
    if (typeof value == "string") return find(value).length > 0;
    if (!depth || !value || typeof value != "object" || value instanceof Node) return false;
    return Object.values(value).some((each) => holdsStandIn(each, depth - 1));
  };
  /** @type {(value: unknown) => unknown} */
  const truth = (value) => {
    if (value instanceof RegExp) return new RegExp(value);
    return typeof value == "string" ? resolve(value, true) : value;
  };
  /**
   * Positions shift with a stand-in's length, and then count in the same text.
   * @type {(result: unknown) => string}
   */
  const outcome = (result) =>
    JSON.stringify(
      typeof result == "number"
        ? Math.sign(result)
        : Array.isArray(result)
          ? result.map(truth)
          : truth(result),
    );

  /**
   * @type {(owner: any, name: string, matters: (real: Function, self: any, args: any[]) => boolean) => void}
   */
  const hook = (owner, name, matters) => {
    const key = Object.getOwnPropertyDescriptor(owner, name)?.set ? "set" : "value";
    const real = Object.getOwnPropertyDescriptor(owner, name)?.[key];
    if (!real) return;
    /** @type {(real: Function, self: unknown, args: unknown[]) => void} */
    const judge = (real, self, args) => {
      if (isJudging || isAtWork()) return;
      isJudging = true;
      try {
        if (matters(real, self, args)) report(name);
      } catch {
        // The script's own call will throw in the same way.
      }
      isJudging = false;
    };
    Object.defineProperty(owner, name, {
      [key]: new Proxy(real, {
        apply(real, self, args) {
          judge(real, self, args);
          return Reflect.apply(real, self, args);
        },
        construct(real, args, target) {
          judge(real, null, args);
          return Reflect.construct(real, args, target);
        },
      }),
    });
  };

  /** @type {(real: Function, self: unknown, args: unknown[]) => boolean} */
  const differs = (real, self, args) => {
    if (!holdsStandIn(self) && !holdsStandIn(args[0])) return false;
    // A callback must not run twice, and only what it would be called with counts.
    const given = args.map((each) => (typeof each == "function" ? "<$&>" : each));
    const [first, ...rest] = [self, ...given].map((each) =>
      each instanceof RegExp ? new RegExp(each) : each,
    );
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
      return (
        !!part &&
        [from, from + part.length].some((cut) =>
          found.some(({ start, end }) => start < cut && cut < end),
        )
      );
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
      hook(
        owner,
        name,
        (_, self, args) =>
          holdsStandIn(args, depth) ||
          ((typeof self == "string" || Array.isArray(self)) && holdsStandIn(self, depth)),
      );
  /** @type {any} */ (self).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
    if (holdsStandIn(event.destination.url)) report("location");
  });
};
