// Every protected page loads this: values are drawn until a person acts, and then put back.

import { runtime } from "../core/runtime.js";
import { listen } from "../core/touch.js";
import { hooks, look, waiting, watch } from "../core/watch.js";

if (!customElements.get("ft-v")) {
  hooks.root.push(listen);
  watch(document);
  customElements.define("ft-v", runtime.Host);

  const started = new Set(),
    queued = /** @type {AddOn[]} */ (self.falsetrailAddOns ?? []);
  /** @type {(addOn: AddOn) => void} */
  const push = ([name, start]) => {
    if (started.has(name)) return;
    started.add(name);
    start(runtime);
  };
  self.falsetrailAddOns = { push };
  queued.forEach(push);

  addEventListener("falsetrail", () => look(waiting.splice(0)));
  look([document]);
}
