// A framework that hydrates compares the markup with its own. So inside its roots the server's
// markup is put back, and nothing is changed until hydration has ended.

export const hasIslands = site.roots == "astro-island";
const hydrated = new WeakSet();
const startedIslands = new WeakSet();
/** Containers that were asked in this round. */
export const unfinished = new Set();

/** @type {(element: Element) => boolean} */
export const isInRoot = (element) => {
  const root = site.roots ? element.closest(site.roots) : null;
  return !!root && (!hasIslands || startedIslands.has(root));
};

/** @type {(fiber: any) => boolean} */
const hasDehydrated = (fiber) => {
  for (; fiber; fiber = fiber.sibling)
    if (fiber.memoizedState?.dehydrated || hasDehydrated(fiber.child)) return true;
  return false;
};

/** @type {(vnode: any) => boolean} */
const hasUnmounted = (vnode) => {
  if (vnode?.component) return !vnode.component.isMounted || hasUnmounted(vnode.component.subTree);
  if (vnode?.suspense)
    return vnode.suspense.pendingBranch || hasUnmounted(vnode.suspense.activeBranch);
  return Array.isArray(vnode?.children) && vnode.children.some(hasUnmounted);
};

/**
 * Undefined for a node that is not a container that we know.
 * @type {(node: any) => boolean | undefined}
 */
const hasEnded = (node) => {
  if (node.localName == "astro-island" && node.hasAttribute("ssr")) return false;
  const react = Object.keys(node).find((key) => key.startsWith("__reactContainer$"));
  if (react && node[react]) {
    const { current } = node[react].stateNode;
    return (
      !!current.memoizedState && !current.memoizedState.isDehydrated && !hasDehydrated(current)
    );
  }
  if (node.__vue_app__) return !!node._vnode && !hasUnmounted(node._vnode);
  // Astro's other renderers are done when the island says so.
  if (node.localName == "astro-island") return true;
  // SvelteKit adds its announcer once the application is mounted.
  if (node == document.body && document.getElementById("svelte-announcer")) return true;
};

/** @type {(element: Element) => boolean} */
export const isSettled = (element) => {
  if (!isInRoot(element)) return true;
  for (let node = /** @type {Node | null} */ (element); node; node = node.parentNode) {
    if (hydrated.has(node)) return true;
    if (unfinished.has(node)) return false;
    const ended = hasEnded(node);
    if (ended === undefined) continue;
    (ended ? hydrated : unfinished).add(node);
    return ended;
  }
  return false;
};

/**
 * An island can wait for ever to be seen, so it stays shielded until its directive loads it.
 * @type {(runtime: Runtime, unfill: (island: Element) => void) => void}
 */
export const followIslands = ({ handBack, look }, unfill) => {
  /** @type {(hydrate: () => unknown, island: Element) => Promise<void>} */
  const start = async (hydrate, island) => {
    startedIslands.add(island);
    handBack(island);
    unfill(island);
    // After a navigation the values may still be on their way.
    for (let tries = 0; tries < 200 && island.querySelector("ft-v[class],[data-ft-held]"); tries++)
      await new Promise((resume) => setTimeout(resume, 10));
    try {
      await hydrate();
    } finally {
      look([island]);
    }
  };
  self.Astro = new Proxy(self.Astro ?? {}, {
    get: (directives, name) => {
      /**
       * How Astro calls each.
       * @type {(load: () => Promise<() => unknown>, options: unknown, island: Element) => unknown}
       */
      const directive = (load, options, island) => {
        const loadOurs = () => load().then((hydrate) => () => start(hydrate, island));
        return directives[name](loadOurs, options, island);
      };
      return typeof directives[name] == "function" ? directive : directives[name];
    },
  });
};
