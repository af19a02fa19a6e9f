import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Plugin } from "esbuild";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { moduleFile, withLocation } from "../hosts/bundle/locations.js";
import { type Sources, readTextFile } from "../spec/sources.js";

const maxModuleBytes = 64 * 2 ** 20;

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
        const located = moduleFile.test(path) && withLocation(text, JSON.stringify(here));
        return { contents: located || text, loader: "default" };
      });
    },
  };
}

export function sourceOf(file: string, sources: Sources): string | undefined {
  return readTextFile(sources, file, maxModuleBytes);
}
