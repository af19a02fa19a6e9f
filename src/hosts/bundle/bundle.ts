import { existsSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type BuildFailure, type Message, type Plugin } from "esbuild";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { isMarked, marker } from "../../emit/marker.js";
import { commentText, stringLiteral } from "../../emit/text.js";
import { allEngines } from "../../engines/index.js";
import type { Server } from "../../model/model.js";
import { optionalPackages } from "../../workspace/dependencies.js";
import { installedFolder } from "../../workspace/installed.js";
import type { Project } from "../../workspace/project.js";
import { replaceFile } from "../files.js";
import { mainOf } from "../launch.js";
import { bundleFolder, locationDefines, prelude, projectLocations } from "./locations.js";

/** A package with a binary cannot be bundled. */
const nativePackages = allEngines.flatMap((engine) => engine.nativePackages);

export interface Bundle {
  readonly file: string;
  readonly text: string;
  /** The packages that must be installed beside the bundle. */
  readonly needs: readonly string[];
}

export function bundlePath({ root }: Project, { name }: Server): string {
  return join(root, bundleFolder, `${name}.mjs`);
}

/** Bundles a server and everything that it imports into one file in memory. */
export async function bundle(
  project: Project,
  server: Server,
  external: readonly string[] = [],
): Promise<Bundle> {
  const file = bundlePath(project, server);
  if (!existsSync(join(project.root, "package.json")))
    throw new CannotRunError("the project has no package.json", "run `mcpgen init`");
  if (existsSync(file) && !isMarked(readFileSync(file, "utf8")))
    throw new CannotRunError(
      `${relative(project.root, file)} was not built by mcpgen`,
      "move or delete it",
    );
  // Any server's `load` can read a workbook, and says so if the package for that is missing.
  const absent = ["saxen"].filter(
    (name) => !installedFolder(project.out, name) && !optionalPackages([server]).includes(name),
  );
  const { outputFiles, metafile } = await build({
    absWorkingDir: project.root,
    entryPoints: [mainOf(project, server)],
    outfile: file,
    write: false,
    metafile: true,
    logLevel: "silent",
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // Only `--ws` loads ws, and it reports an error if the package is missing.
    external: [
      ...nativePackages,
      ...external,
      ...absent,
      ...(installedFolder(project.out, "ws") ? [] : ["ws"]),
    ],
    // Identifiers are not minified, so that stack traces stay readable.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    define: locationDefines,
    banner: {
      js: `#!/usr/bin/env node\n// ${commentText(marker(portablePath(project.root, server.file)))}\n${prelude(server.name)}`,
    },
    plugins: [
      lazyRequire([...nativePackages, ...absent]),
      jsoncModule,
      pgOnNode,
      inlineParser,
      projectLocations(project),
    ],
  }).catch(explain);
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports);
  return {
    file,
    text: outputFiles.map(({ text }) => text).join(""),
    needs: [
      ...optionalPackages([server]).filter((name) => nativePackages.includes(name)),
      ...external,
    ].filter((name) => imported.some(({ path }) => `${path}/`.startsWith(`${name}/`))),
  };
}

export function writeBundle({ file, text }: Bundle): void {
  if (!existsSync(file) || readFileSync(file, "utf8") !== text) replaceFile(file, text);
}

/**
 * An `import` would be hoisted to the top of the bundle, and load the HTTP modules for stdio too.
 */
const lazyRequire = (packages: readonly string[]): Plugin => ({
  name: "required",
  setup(bundler) {
    const namespace = "required";
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      kind === "import-statement" && (isBuiltin(path) || packages.includes(path))
        ? { path, namespace, sideEffects: false }
        : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace }, ({ path }) => ({
      contents: `module.exports = require(${stringLiteral(path)});`,
    }));
  },
});

/** This package's main file hides its imports from bundlers. */
const jsoncModule: Plugin = {
  name: "jsonc-parser",
  setup(bundler) {
    bundler.onResolve({ filter: /^jsonc-parser$/ }, ({ kind, resolveDir }) =>
      bundler.resolve("jsonc-parser/lib/esm/main.js", { kind, resolveDir }),
    );
  },
};

/** Node 20 has no `navigator`, so pg would load all of `fetch` to see if it runs on Cloudflare. */
const pgOnNode: Plugin = {
  name: "pg",
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules.pg.lib.stream\.js$/ }, ({ path }) => ({
      contents: `const navigator = { userAgent: "Node.js" };${readFileSync(path, "utf8")}`,
    }));
  },
};

/** The SQL parser would look for its WebAssembly in a file beside the bundle. */
const inlineParser: Plugin = {
  name: "libpg-query",
  setup(bundler) {
    bundler.onLoad({ filter: /libpg-query.wasm.libpg-query\.js$/ }, ({ path }) => {
      const packed = gzipSync(readFileSync(path.replace(/js$/, "wasm"))).toString("base64");
      const bytes = `require("node:zlib").gunzipSync(Buffer.from("${packed}", "base64"))`;
      const start = `(options) => PgQueryModule(options ?? { compiledWasm: new WebAssembly.Module(${bytes}) })`;
      return { contents: `${readFileSync(path, "utf8")};module.exports = ${start};` };
    });
  },
};

export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && "errors" in error;
}

function lineOf({ location, text }: Message): string {
  return `  ${location ? `${location.file}:${location.line}: ` : ""}${text}`;
}

function explain(error: unknown): never {
  if (!isBuildFailure(error)) throw error;
  const isAboutPackage = error.errors.some(({ text }) => /resolve "[^.]|"\.node"/.test(text));
  throw new CannotRunError(
    ["the server cannot be bundled:", ...error.errors.slice(0, 10).map(lineOf)].join("\n"),
    isAboutPackage ? "install the package, or leave it outside with `--external NAME`" : undefined,
  );
}
