// A service worker that keeps the page for offline use does not know of our files. They are put in
// each cache that holds the page, where its worker looks for them.

export const keepOffline = async () => {
  const worker = navigator.serviceWorker;
  if (!worker) return;
  await worker.ready;
  const tags = /** @type {NodeListOf<HTMLLinkElement & HTMLScriptElement>} */ (
    document.querySelectorAll("link[data-falsetrail],link[href*='.ft-'],script[data-falsetrail]")
  );
  for (const name of await caches.keys()) {
    const cache = await caches.open(name);
    if (!(await cache.match(location.href, { ignoreSearch: true }))) continue;
    for (const url of [...tags].map((tag) => tag.href || tag.src))
      if (!(await cache.match(url))) await cache.add(url);
  }
};
