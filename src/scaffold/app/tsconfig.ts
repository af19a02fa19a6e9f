import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { globSync } from "tinyglobby";
import { ts } from "ts-morph";
import { foldersUpFrom, portablePath } from "../../diagnostics/paths.js";
import type { ImportStyle } from "../../emit/import-style.js";
import { mapFields } from "../../runtime/values/field.js";
import type { Edits } from "../edits.js";
import { type Entry, valueAt, withEntries } from "../package-json.js";

const { ModuleKind, ModuleResolutionKind, ScriptTarget } = ts;

/** Reads a tsconfig with all that it extends. Its errors are for the app's own `tsc` to report. */
function readConfig(file: string): ts.ParsedCommandLine | undefined {
  if (!existsSync(file)) return undefined;
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => undefined };
  return ts.getParsedCommandLineOfConfigFile(file, undefined, host);
}

/** A tsconfig.json may only list other configurations, of which the first is usually the app's. */
function appOptions(root: string): ts.CompilerOptions {
  const config = readConfig(join(root, "tsconfig.json"));
  const [reference] = config?.fileNames.length === 0 ? (config.projectReferences ?? []) : [];
  return (
    (reference ? readConfig(ts.resolveProjectReferencePath(reference)) : config)?.options ?? {}
  );
}

export function importStyleOf(root: string): ImportStyle {
  const options = appOptions(root);
  if (options.allowImportingTsExtensions || options.rewriteRelativeImportExtensions) return "ts";
  const isBundled =
    options.moduleResolution === ModuleResolutionKind.Bundler ||
    options.module === ModuleKind.Preserve;
  return isBundled ? "none" : "js";
}

/** Returns the app's import aliases, relative to its root, since handlers may use them. */
export function appPaths(root: string): Record<string, string[]> | undefined {
  const { paths, baseUrl, pathsBasePath } = appOptions(root);
  const base = baseUrl ?? (typeof pathsBasePath === "string" ? pathsBasePath : root);
  return (
    paths &&
    mapFields(paths, (targets) => targets.map((it) => `./${portablePath(root, resolve(base, it))}`))
  );
}

/**
 * Excludes mcpgen's files from each tsconfig in a folder that would fail on them, or would move its
 * own output for them. What the app imports is still compiled.
 */
export function excludeFromTypeScript(
  edits: Edits,
  folder: string,
  { own, specs }: { own: readonly string[]; specs: string },
): void {
  const names = globSync("tsconfig*.json", { cwd: folder, ignore: ["tsconfig.mcp.json"] });
  for (const file of names.map((name) => join(folder, name))) {
    const config = readConfig(file);
    if (!config) continue;
    const sources = config.fileNames.map((it) => resolve(it));
    const taken = own.filter((path) => sources.some((it) => isWithin(it, path)));
    const others = sources.filter((it) => !own.some((path) => isWithin(it, path)));
    // The generated code imports handlers from beside the specs, if not now then later.
    const movesOutput = [...taken, specs].some((it) => isOutsideRoot(config.options, others, it));
    if (taken.length === 0 || (canCompile(config.options) && !movesOutput)) continue;
    const text = edits.read(file) ?? "";
    const added = taken.map((it) => portablePath(folder, it));
    const entries: Entry[] = Array.isArray(valueAt(parse(text), ["exclude"]))
      ? added.map((it) => [["exclude", -1], it])
      : [[["exclude"], [...impliedExclusions(config, folder), ...added]]];
    edits.write(file, withEntries(text, entries));
  }
}

function isWithin(file: string, folder: string): boolean {
  return foldersUpFrom(file).includes(folder);
}

/** Generated code is ESM with top-level `await`, and imports through a package's `exports`. */
function canCompile({ module, moduleResolution, target, ...options }: ts.CompilerOptions): boolean {
  return (
    (module === undefined || module >= ModuleKind.ES2022) &&
    (moduleResolution === undefined || moduleResolution >= ModuleResolutionKind.Node16) &&
    (target === undefined || target >= ScriptTarget.ES2017) &&
    !options.isolatedDeclarations
  );
}

/** Without `rootDir`, the output mirrors the deepest folder that holds all sources. */
function isOutsideRoot(
  { rootDir, outDir, noEmit }: ts.CompilerOptions,
  [first, ...others]: readonly string[],
  path: string,
): boolean {
  if (rootDir !== undefined) return !isWithin(path, resolve(rootDir));
  if (outDir === undefined || noEmit || first === undefined) return false;
  const common = foldersUpFrom(dirname(first)).find((folder) =>
    others.every((it) => it.endsWith(".d.ts") || isWithin(it, folder)),
  );
  return common !== undefined && !isWithin(path, common);
}

/** An `exclude` of its own replaces what a tsconfig inherits, or else the default. */
function impliedExclusions({ raw, options }: ts.ParsedCommandLine, folder: string): unknown[] {
  const inherited = valueAt(raw, ["exclude"]);
  if (Array.isArray(inherited)) return inherited;
  return [options.outDir, options.declarationDir].flatMap((it) =>
    it === undefined ? [] : [portablePath(folder, it)],
  );
}
