// While the page loads, a held mail or phone link has its own scheme. The site's scripts then know
// it for what it is, and do not take it for a link to a page of the site.

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const keepSchemes = ({ find, hooks }) => {
  /**
   * The URL of the fallback page, by what stands in for it.
   * @type {Map<string, string>}
   */
  const ways = new Map();
  let isLoading = document.readyState != "complete";
  hooks.element.push((element) => {
    const way = isLoading && element.getAttribute("href");
    const [found] = way ? find(way) : [];
    if (!way || !found?.entry.scheme || found.start) return;
    ways.set(found.entry.scheme + found.mark, way);
    element.setAttribute("href", found.entry.scheme + found.mark);
  });
  // Reader view has no touch, so there the link must lead to the value.
  addEventListener("load", () =>
    setTimeout(() => {
      isLoading = false;
      for (const link of document.links) {
        const way = ways.get(link.getAttribute("href") ?? "");
        if (way) link.href = way;
      }
    }),
  );
};
