// No observer is told when a custom element that is in the page already gets its shadow root.

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const awaitRoots = ({ hooks, look }) => {
  hooks.element.push((element) => {
    const { localName } = element;
    if (localName.includes("-") && !localName.startsWith("ft-") && !element.matches(":defined"))
      customElements.whenDefined(localName).then(() => element.shadowRoot && look([element]));
  });
};
