// The live shield, for pages whose scripts draw contacts. It knows them by their digests.

import { addOn, isAutomated } from "../common.js";
import { findByDigest } from "../shield/digests.js";
import { followIslands, hasIslands, isInRoot, isSettled, unfinished } from "../shield/hydration.js";
import { fillNamed } from "../shield/named.js";
import { shield } from "../shield/shield.js";

/** Where the end of hydration cannot be told, people get a named value this long after loading. */
const OVERDUE_MS = 3000;

addOn("live", (runtime) => {
  const { hooks, look, roots } = runtime;
  const waits = site.waits || isAutomated;

  /** @type {Set<Element>} */
  const postponed = new Set();
  let pause = 0;
  const retry = () => {
    const elements = [...postponed];
    postponed.clear();
    look(elements);
    if (!postponed.size) pause = 0;
  };
  /**
   * If not now, it is asked again, less and less often.
   * @type {(element: Element) => boolean}
   */
  const mayChange = (element) => {
    if (isSettled(element)) return true;
    if (!postponed.size) setTimeout(retry, Math.min(5 + (pause = pause * 1.02 + 0.1), 250));
    return !postponed.add(element);
  };

  let isOverdue = false;
  const onLoad = () => setTimeout(() => (isOverdue = true), OVERDUE_MS);
  if (document.readyState == "complete") onLoad();
  else addEventListener("load", onLoad);
  // A framework whose inline data the page's policy refuses will never hydrate.
  addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective, disposition }) => {
    isOverdue ||=
      blockedURI == "inline" && effectiveDirective == "script-src-elem" && disposition == "enforce";
  });

  hooks.change.push(() => unfinished.clear());
  const unfill = site.named && fillNamed(runtime, (element) => isOverdue || mayChange(element));
  shield(runtime, { find: findByDigest, waits, mayChange });
  if (site.roots) {
    hooks.isEarly = isInRoot;
    // The core puts the server's markup back unobserved, so it must be looked at once it is there.
    addEventListener("falsetrail", () => queueMicrotask(() => look(roots)));
  }
  if (hasIslands) followIslands(runtime, unfill || (() => {}));
  look(roots);
});
