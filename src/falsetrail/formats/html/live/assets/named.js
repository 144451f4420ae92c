// Fills in the elements that name a value of the owner's settings. Each value is a file of its own.

const own = document.currentScript;
// Not own.src, which a later <base> bends.
const home = new URL(own.getAttribute("src"), location.href);
const NAMING = "[data-ft-contact],[data-ft-href]";
const named = (self.falsetrailNamed ||= {});
const asked = new Map();
const filled = new WeakMap();

const valueOf = (name) => named[name] && JSON.parse(decodeURIComponent(
  named[name].replace(/../g, (pair) => "%" + [...pair].map((c) => (c.charCodeAt(0) - 97).toString(16)).join(""))));

const loadValue = (name) => {
  if (!asked.has(name)) asked.set(name, new Promise((resolve, reject) => {
    const settle = () => Object.hasOwn(named, name) ? resolve(valueOf(name).text)
      : reject(new Error(`falsetrail.toml has no value named "${name}", or its file did not load`));
    if (Object.hasOwn(named, name) || !site.named || !/^[\w-]+$/.test(name)) return settle();
    const script = document.createElement("script");
    script.nonce = own.nonce;
    script.src = new URL(`${site.named}-${name}.js`, home);
    script.onload = script.onerror = () => (script.remove(), settle());
    document.head.append(script);
  }));
  return asked.get(name);
};
if (site.named) self.falsetrail = { value: loadValue };

const unfill = (element) => {
  filled.get(element)?.();
  filled.delete(element);
};

const fill = (element) => {
  const { ftContact, ftHref = ftContact } = element.dataset;
  const missing = [ftContact, ftHref].find((name) => name !== undefined && !Object.hasOwn(named, name));
  if (missing !== undefined) return loadValue(missing).then(() => look([element]), console.error);
  if (filled.has(element)) return;
  // Where the end of hydration cannot be told, people still get the value, a little later.
  if (!mayChange(element) && !isOverdue()) return postpone(element);
  const undoes = [];
  const { target } = valueOf(ftHref);
  if (target && element.localName == "a") {
    const href = element.getAttribute("href");
    element.href = target;
    undoes.push(() => href === null ? element.removeAttribute("href") : element.setAttribute("href", href));
  }
  if (ftContact) {
    // Only its own text: an icon inside it stays.
    const nodes = [...element.childNodes].filter((node) => node.nodeType == 3 && node.data.trim());
    if (!nodes.length) {
      nodes.push(element.appendChild(new Text()));
      undoes.push(() => nodes[0].remove());
    }
    nodes.forEach((node, index) => {
      const before = node.data;
      const after = node.data = index ? "" : before.replace(/\S(.*\S)?|^$/s, () => valueOf(ftContact).text);
      undoes.push(() => node.data == after && (node.data = before));
    });
  }
  filled.set(element, () => undoes.forEach((undo) => undo()));
};
