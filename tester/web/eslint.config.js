import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-shadow": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: use `make` or `textContent`.",
        })),
      ],
    },
  },
  {
    files: ["scripts/**"],
    languageOptions: {
      globals: { ...globals.browser, Chart: "readonly", mountReplay: "readonly" },
    },
  },
  {
    // Tests hand functions to the page, so they name the globals of both worlds.
    files: ["tests/**", "build.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, Chart: "readonly" } },
  },
];
