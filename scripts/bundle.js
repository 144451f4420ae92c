// Bundle each entry of the browser runtime. With --check, only fail if a committed bundle is stale.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  entryPoints: ["src/falsetrail/runtime/entries/*.js"],
  outdir: "src/falsetrail/runtime/bundles",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
  write: false,
});

for (const { path, text } of outputFiles) {
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, "utf8") != text) {
    console.error(`${path} is stale. Run: npm run build`);
    process.exitCode = 1;
  }
}
