import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-implied-eval": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["examples/*.mjs", ".ci/*.mjs"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["static/*.js"], languageOptions: { globals: globals.browser } },
];
