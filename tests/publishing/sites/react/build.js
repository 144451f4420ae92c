import { writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { App } from "./app.js";

buildSync({ entryPoints: ["client.js"], bundle: true, minify: true, outfile: "built/bundle.js" });
writeFileSync(
  "built/index.html",
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Mira Voss</title>
<script type="module" src="bundle.js"></script></head>
<body><div id="root">${renderToString(createElement(App))}</div>
<footer>Call +44 20 7946 0321</footer></body></html>
`,
);
