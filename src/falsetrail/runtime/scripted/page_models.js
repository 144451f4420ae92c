// A script that looks inside a host may keep a model of the page and patch it by position, as a
// virtual DOM does. Were the hosts to go at the touch, its patches would miss, and leave one
// person's value beside another's name.

/** @type {(runtime: import("../add_on.js").Runtime) => void} */
export const noticeModels = ({ Host, hosts, isAtWork }) => {
  for (const name of ["childNodes", "firstChild"])
    Object.defineProperty(Host.prototype, name, {
      configurable: true,
      get() {
        hosts.stay ||= !isAtWork();
        return Reflect.get(Node.prototype, name, this);
      },
    });
};
