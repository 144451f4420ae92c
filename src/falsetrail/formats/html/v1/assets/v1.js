/* falsetrail, page format 1. If this file fails to load, the page still shows the truth. */
(() => {
  "use strict";
  if (customElements.get("ft-v")) return;
  const needsAction = document.currentScript.dataset.ftLevel === "reveal";

  const decode = (letters) => {
    const nibble = (at) => letters.charCodeAt(at) - 97;
    const bytes = Uint8Array.from({ length: letters.length / 2 }, (_, index) =>
      ((nibble(2 * index) << 4) | nibble(2 * index + 1)) ^ ((index * 29 + 83) & 255));
    return new TextDecoder().decode(bytes);
  };

  // People get the true text from a closed shadow root, which scrapers' tools do not enter.
  customElements.define("ft-v", class extends HTMLElement {
    connectedCallback() {
      if (this.isShown || !this.firstElementChild) return;
      this.isShown = true;
      const copy = this.firstElementChild.cloneNode(true);
      copy.querySelectorAll("ft-x").forEach((insertion) => insertion.remove());
      this.attachShadow({ mode: "closed" }).append(copy.textContent);
    }
  });

  // A link gets its true target when a person turns to it, and then works as it always did.
  const restore = (link) => link?.setAttribute("href", decode(link.dataset.ftLink));
  const restoreAll = () => document.querySelectorAll("[data-ft-link]").forEach(restore);
  const onPersonsAction = (types, handle) => types.forEach((type) =>
    addEventListener(type, (event) => event.isTrusted && event.target.closest && handle(event), true));
  const early = needsAction ? [] : ["focusin", "pointerover"];
  onPersonsAction([...early, "pointerdown", "click"], (event) =>
    restore(event.target.closest("[data-ft-link]")));

  if (!needsAction) {
    // Print styles often spell a link's target out.
    addEventListener("beforeprint", restoreAll);
    matchMedia("print").addEventListener("change", restoreAll);
    return;
  }

  // A button cannot sit inside a link, so such a link is the button until it is pressed.
  const controls = "ft-r[data-ft-text] > button, [data-ft-role]";
  document.querySelectorAll("ft-r > ft-b").forEach((label) => {
    const control = label.closest("a, button, summary");
    control.dataset.ftRole = control.getAttribute("role") ?? "";
    if (control.localName === "a") control.setAttribute("role", "button");
  });
  onPersonsAction(["click", "keydown"], (event) => {
    const control = event.target.closest(controls);
    if (!control || (event.type === "keydown" && ![" ", "Enter"].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    const value = control.closest("ft-r");
    document.querySelectorAll("ft-r[data-ft-text]").forEach((each) => {
      each.textContent = decode(each.dataset.ftText);
      delete each.dataset.ftText;
    });
    document.querySelectorAll("[data-ft-role]").forEach((each) => {
      if (each.dataset.ftRole) each.setAttribute("role", each.dataset.ftRole);
      else each.removeAttribute("role");
      delete each.dataset.ftRole;
    });
    restoreAll();
    if (value) {
      // The button is gone: move a screen reader to the value that took its place.
      const shown = document.createElement("ft-s");
      shown.tabIndex = -1;
      shown.append(...value.childNodes);
      value.append(shown);
      shown.focus({ preventScroll: true });
      shown.addEventListener("blur", () => shown.removeAttribute("tabindex"));
    }
  });
})();
