import { realpathSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { sep } from "node:path";
import type { Plugin } from "esbuild";
import { portablePath } from "../../diagnostics/paths.js";
import { runtimePackage } from "../../emit/runtime.js";
import { stringLiteral } from "../../emit/text.js";
import { installedFolder } from "../../workspace/installed.js";
import type { Project } from "../../workspace/project.js";

// A bundle has only one `import.meta`. Project files locate the database, the data files and a
// handler's files relative to themselves, so each is given the path that it would have in the
// project around the bundle.

export const bundleFolder = "dist";

export const locationDefines = {
  "import.meta.url": "__mcpgenHere.url",
  "import.meta.filename": "__mcpgenHere.filename",
  "import.meta.dirname": "__mcpgenHere.dirname",
  __filename: "__mcpgenHere.filename",
  __dirname: "__mcpgenHere.dirname",
};

export const moduleFile = /\.[cm]?[jt]sx?$/;

/**
 * Declares what `locationDefines` refer to, as the expression `location`. Returns undefined if the
 * module does not read its location.
 */
export function withLocation(text: string, location: string): string | undefined {
  if (!Object.keys(locationDefines).some((name) => text.includes(name))) return undefined;
  // The declaration goes on the first line, so that line numbers in errors do not change.
  return `const __mcpgenHere = ${location};${text.replace(/^#!/, "//")}`;
}

/**
 * Returns the code at the top of the bundle. Outside a project, it exits rather than create an
 * empty database.
 */
export function prelude(name: string): string {
  const noRootMessage = `${name}: There is no package.json to mark the project's root. Keep this file in the project's ${bundleFolder} folder, or beside its package.json.\n`;
  return `import { createRequire as __mcpgenRequire } from "node:module";
const require = __mcpgenRequire(import.meta.url);
const __mcpgenHere = __mcpgenLocation(require("node:url").fileURLToPath(import.meta.url));
function __mcpgenLocation(filename) {
  const url = require("node:url").pathToFileURL(filename).href;
  return { url, filename, dirname: require("node:path").dirname(filename) };
}
function __mcpgenInProject(path) {
  const { basename, dirname, join } = require("node:path");
  const { existsSync, writeSync } = require("node:fs");
  const folder = __mcpgenHere.dirname;
  const roots = basename(folder) === "${bundleFolder}" ? [dirname(folder), folder] : [folder];
  const root = roots.find((it) => existsSync(join(it, "package.json")));
  if (root) return __mcpgenLocation(join(root, path));
  writeSync(2, ${stringLiteral(noRootMessage)});
  process.exit(2);
}`;
}

export function projectLocations({ root, out }: Project): Plugin {
  // A linked runtime is not below any node_modules folder.
  const runtime = installedFolder(out, runtimePackage);
  const runtimeFolder = runtime && realpathSync(runtime) + sep;
  return {
    name: "locations",
    setup(build) {
      build.onLoad({ filter: moduleFile, namespace: "file" }, async ({ path }) => {
        const fromRoot = portablePath(root, path);
        const isOwn =
          !fromRoot.split("/").includes("node_modules") &&
          !(runtimeFolder && path.startsWith(runtimeFolder));
        if (!isOwn) return undefined;
        const location = `/* @__PURE__ */ __mcpgenInProject(${stringLiteral(fromRoot)})`;
        const contents = withLocation(await readFile(path, "utf8"), location);
        return contents === undefined ? undefined : { contents, loader: "default" };
      });
    },
  };
}
