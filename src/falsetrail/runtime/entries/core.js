// Every protected page loads this: values are drawn until a person acts, and then put back.
// It runs before the body is parsed, so that no action comes too early for it.

import { isLoading } from "../common.js";
import { hosts, seeHost, unwrap } from "../core/hosts.js";
import { enter, find, record, remember, remembered, resolve, visitor } from "../core/record.js";
import { load } from "../core/sets.js";
import { markControl } from "../core/touch.js";
import { handBack, hooks, isAtWork, look, openAll, roots, waiting, watch } from "../core/watch.js";

class Host extends HTMLElement {
  constructor() {
    super();
    // A clone that a script keeps outside the page must change with the page.
    remember(this);
  }
  // This is the only way into a closed shadow root.
  connectedCallback() {
    const root = this.getRootNode();
    if (root instanceof ShadowRoot && watch(root)) queueMicrotask(() => look([root]));
    hooks.host?.(this);
  }
}

/** @typedef {typeof runtime} Runtime What an add-on is given. */
const ofRecord = { enter, find, record, remembered, resolve, visitor };
const ofObserver = { handBack, hooks, isAtWork, look, openAll, roots, waiting };
const runtime = { Host, hosts, load, seeHost, unwrap, ...ofRecord, ...ofObserver };

if (!customElements.get("ft-v")) {
  hooks.element.push(markControl);
  watch(document);
  customElements.define("ft-v", Host);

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
  // Until then the stylesheet draws, unless an add-on or a person's action needs a look sooner.
  if (isLoading()) document.addEventListener("readystatechange", () => look(roots), { once: true });
  else look(roots);
}
