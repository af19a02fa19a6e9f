import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { type Sources, readTextFile } from "../spec/sources.js";

const maxModuleBytes = 64 * 2 ** 20;

/** A bundle has only one `import.meta`, but each file must still find the files next to it. */
export const locationDefines = {
  "import.meta.url": "__here.url",
  "import.meta.filename": "__here.filename",
  "import.meta.dirname": "__here.dirname",
  __filename: "__here.filename",
  __dirname: "__here.dirname",
};

/**
 * Serves unwritten files as if they were on disk, keeps packages external, and watches all other
 * files. The error for a missing package has the package name as its `detail`.
 */
export function overlay(unwritten: ReadonlyMap<string, string>, sources: Sources): Plugin {
  return {
    name: "overlay",
    setup(bundler) {
      bundler.onResolve({ filter: /^/ }, async ({ path, importer, kind, pluginData }) => {
        if (pluginData === overlay || isBuiltin(path)) return undefined;
        const folder = dirname(importer);
        const isPath = path.startsWith(".") || kind === "entry-point";
        const specifier = isPath ? resolve(folder, path) : path;
        const source = /\.m?[jt]s$/.test(specifier)
          ? specifier.replace(/js$/, "ts")
          : `${specifier}.ts`;
        if (unwritten.has(source)) return { path: source };
        const resolveDir = foldersUpFrom(folder).find((it) => existsSync(it)) ?? folder;
        const found = await bundler.resolve(specifier, { kind, resolveDir, pluginData: overlay });
        if (found.errors.length > 0) {
          if (isPath) sources.read(source, 0);
          return {
            errors: [
              {
                text: `cannot find \`${path}\``,
                detail: isPath ? undefined : /^(?:@[^/]+\/)?[^/]+/.exec(path)?.[0],
              },
            ],
          };
        }
        if (!found.path.includes(`${sep}node_modules${sep}`) || /\.[cm]?ts$/.test(found.path))
          return { path: found.path, external: found.external };
        return {
          path: kind === "require-call" ? found.path : pathToFileURL(found.path).href,
          external: true,
        };
      });
      bundler.onLoad({ filter: /^/, namespace: "file" }, ({ path }) => {
        const text = unwritten.get(path) ?? sourceOf(path, sources);
        if (text === undefined) return undefined;
        const here = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
        const usesLocation =
          /\.[cm]?[jt]sx?$/.test(path) &&
          Object.keys(locationDefines).some((it) => text.includes(it));
        // The declaration goes on the first line, so that line numbers do not change.
        const contents = usesLocation
          ? `const __here = ${JSON.stringify(here)};${text.replace(/^#!/, "//")}`
          : text;
        return { contents, loader: "default" };
      });
    },
  };
}

export function sourceOf(file: string, sources: Sources): string | undefined {
  return readTextFile(sources, file, maxModuleBytes);
}
