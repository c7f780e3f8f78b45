import js from "@eslint/js";
import globals from "globals";

const browserFiles = ["reports/**/*.js"];

export default [
  { ignores: ["dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { ignores: browserFiles, languageOptions: { globals: globals.node } },
  { files: browserFiles, languageOptions: { globals: globals.browser, sourceType: "script" } },
];
