import { createElement as h, useEffect, useState } from "react";

export function App() {
  const [likes, setLikes] = useState(0);
  useEffect(() => void (document.documentElement.dataset.hydrated = "yes"), []);
  return h(
    "main",
    null,
    h("h1", null, "Mira Voss"),
    h("p", null, "Write to ", h("a", { href: "mailto:mira.voss@quillon.example" }, "mira.voss@quillon.example")),
    h("button", { onClick: () => setLikes(likes + 1) }, `Likes: ${likes}`),
  );
}
