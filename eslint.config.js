import js from "@eslint/js";
import globals from "globals";

const RUNTIME = "src/falsetrail/runtime";

export default [
  { ignores: ["*", "!src", "!scripts", `${RUNTIME}/bundles`] },
  { ...js.configs.recommended, files: [`${RUNTIME}/**/*.js`, "scripts/*.js"] },
  {
    files: [`${RUNTIME}/**/*.js`],
    languageOptions: { globals: { ...globals.browser, site: "readonly" } },
    rules: { "prefer-const": ["error", { destructuring: "all" }], "no-var": "error" },
  },
  { files: ["scripts/*.js"], languageOptions: { globals: globals.node } },
];
