// A framework that hydrates compares the markup with its own. So inside these roots the page's
// other script puts the server's markup back, and nothing is changed until hydration has ended.
const hydrated = new WeakSet();
const startedIslands = new WeakSet();
const isInRoot = self.falsetrailHydrates = (element) => site.islands
  ? startedIslands.has(element.closest?.("astro-island"))
  : !!site.roots && !!element.closest?.(site.roots);

const hasDehydrated = (fiber) => {
  for (; fiber; fiber = fiber.sibling)
    if (fiber.memoizedState?.dehydrated || hasDehydrated(fiber.child)) return true;
};
const hasUnmounted = (vnode) => {
  if (vnode?.component) return !vnode.component.isMounted || hasUnmounted(vnode.component.subTree);
  if (vnode?.suspense) return vnode.suspense.pendingBranch || hasUnmounted(vnode.suspense.activeBranch);
  return Array.isArray(vnode?.children) && vnode.children.some(hasUnmounted);
};

// Undefined for a node that is not a container that we know.
const hasEnded = (node) => {
  if (node.localName == "astro-island" && node.hasAttribute("ssr")) return false;
  const react = Object.keys(node).find((key) => key.startsWith("__reactContainer$"));
  if (react && node[react]) {
    const { current } = node[react].stateNode;
    return !!current.memoizedState && !current.memoizedState.isDehydrated && !hasDehydrated(current);
  }
  if (node.__vue_app__) return !!node._vnode && !hasUnmounted(node._vnode);
  // Astro's other renderers are done when the island says so.
  if (node.localName == "astro-island") return true;
  // SvelteKit adds its announcer once the application is mounted.
  if (node == document.body && document.getElementById("svelte-announcer")) return true;
};

let unfinished = new Set();
const mayChange = (node) => {
  if (!isInRoot(node)) return true;
  for (; node; node = node.parentNode) {
    if (hydrated.has(node)) return true;
    if (unfinished.has(node)) return false;
    const ended = hasEnded(node);
    if (ended !== undefined) return (ended ? hydrated : unfinished).add(node), ended;
  }
  return false;
};

// An island can wait for ever to be seen, so it stays shielded until its directive loads it.
// Astro calls each directive as `(load, options, island)`.
if (site.islands) self.Astro = new Proxy(self.Astro ?? {}, {
  get: (directives, name) => typeof directives[name] != "function" ? directives[name]
    : (load, options, island) => directives[name](async () => {
      const hydrate = await load();
      return async () => {
        startedIslands.add(island);
        handBack(island);
        dispatchEvent(new Event("falsetrail"));
        // After a navigation the values may still be on their way.
        for (let tries = 0; tries < 200 && island.querySelector("ft-v[class],[data-ft-held]"); tries++)
          await new Promise((resume) => setTimeout(resume, 10));
        try { await hydrate(); } finally { look([island]); }
      };
    }, options, island),
});
