// ESLint's recommended rules for the browser scripts. Run it with `make lint-js`, which installs it in build/eslint.
// The scripts are not modules: what one declares at its top level is a global of the others on its page.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { posix } from "node:path";

const require = createRequire(new URL("../build/eslint/", import.meta.url));
const { Linter } = require("eslint");
const { configs } = require("@eslint/js");
const { browser } = require("globals");

const WEB = "fuzznet_rules/web";

function pathsIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory()) return pathsIn(path);
    return path.endsWith(".js") ? [path] : [];
  });
}

// The names that a script declares at its top level, and those that it takes from outside itself.
function scriptAt(path) {
  const linter = new Linter();
  linter.verify(readFileSync(path, "utf8"), { languageOptions: { sourceType: "script" } });
  const scope = linter.getSourceCode()?.scopeManager.globalScope; // A script that doesn't parse has none.
  const declares = (scope?.variables ?? []).filter(({ defs }) => defs.length).map(({ name }) => name);
  const uses = (scope?.through ?? []).map(({ identifier }) => identifier.name);
  return { path, declares, uses };
}

// Every page loads the scripts at the top of the folder, but only its own page loads those of a subfolder.
function canSee(script, other) {
  return script !== other && script.path.startsWith(`${posix.dirname(other.path)}/`);
}

// Counts the names in its options as used, as an `/* exported */` comment would.
const exported = {
  meta: { schema: { type: "array", items: { type: "string" } } },
  create: ({ options, sourceCode }) => ({
    Program: () => options.forEach((name) => sourceCode.markVariableAsUsed(name)),
  }),
};

const scripts = pathsIn(WEB).map(scriptAt);

function settingsFor(script) {
  const shared = scripts.filter((other) => canSee(script, other)).flatMap(({ declares }) => declares);
  const wanted = scripts.filter((other) => canSee(other, script)).flatMap(({ uses }) => uses);
  return {
    files: [script.path],
    languageOptions: { globals: Object.fromEntries(shared.map((name) => [name, "readonly"])) },
    rules: { "shared/exported": ["error", ...script.declares.filter((name) => wanted.includes(name))] },
  };
}

export default [
  configs.recommended,
  {
    languageOptions: { sourceType: "script", globals: browser },
    plugins: { shared: { rules: { exported } } },
  },
  ...scripts.map(settingsFor),
];
