// An add-on is a bundle that only some pages load. It shares the core's record, observer and touch.

/** @typedef {typeof import("./core/runtime.js").runtime} Runtime */

/**
 * Call `start` once the core runs, whichever of the two loads first. An add-on that a later
 * fragment loads again starts only once for each `name`.
 * @type {(name: string, start: (runtime: Runtime) => void) => void}
 */
export const addOn = (name, start) => {
  (self.falsetrailAddOns ||= /** @type {AddOn[]} */ ([])).push([name, start]);
};
