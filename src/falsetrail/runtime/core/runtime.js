// What an add-on is given. See add_on.js.

import { hosts, seeHost, unwrap } from "./hosts.js";
import { enter, find, record, remember, remembered, resolve, visitor } from "./record.js";
import { decode, load } from "./sets.js";
import { handBack, hooks, isAtWork, look, openAll, roots, waiting, watch } from "./watch.js";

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

export const runtime = {
  Host,
  decode,
  enter,
  find,
  handBack,
  hooks,
  hosts,
  isAtWork,
  load,
  look,
  openAll,
  record,
  remember,
  remembered,
  resolve,
  roots,
  seeHost,
  unwrap,
  visitor,
  waiting,
};
