import { existsSync, statSync } from "node:fs";
import { dirname, join, parse, relative, resolve } from "node:path";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { foldersUpFrom, portablePath } from "../diagnostics/paths.js";
import type { Layout } from "../emit/paths.js";
import { versionKeyIn } from "../import/openapi/version-key.js";
import { joinList } from "../runtime/text/wording.js";
import { readTextFile, type Sources } from "../spec/sources.js";
import { Disk } from "./disk.js";
import { defaultSettings, recordedSettings, type Settings } from "./settings.js";

/** What a command was asked to work on. Relative paths start at `cwd`. */
export interface Request {
  readonly cwd: string;
  readonly specs?: readonly string[] | undefined;
  readonly out?: string | undefined;
  readonly allowDrop?: readonly string[] | undefined;
}

export interface Project extends Layout {
  /** The specs that were named. Empty if the default specs are used. */
  readonly named: readonly string[];
  /** The entities and fields whose stored values a new migration may drop. */
  readonly allowDrop: readonly string[];
}

const maxSniffedBytes = 64 * 2 ** 20;

/** Returns the YAML files in `specs/`, without the API descriptions that apps keep there too. */
export function defaultSpecs(root: string, sources: Sources): string[] {
  return sources.glob("specs/*.{yaml,yml}", root).filter((file) => {
    const text = readTextFile(sources, file, maxSniffedBytes) ?? "";
    return /^mcpgen:/m.test(text) || !versionKeyIn(text);
  });
}

/** Users often give a server's or a tool's name instead of a spec's path. */
function suggestSpecs(missing: string, root: string, cwd: string): string | undefined {
  const specs = defaultSpecs(root, new Disk()).map((it) => portablePath(cwd, it));
  const match = specs.find((it) => parse(it).name === parse(missing).name);
  if (match !== undefined) return `did you mean ${match}?`;
  return specs.length > 0 ? `name ${joinList(specs, "or")}` : undefined;
}

export function locate({ cwd, specs = [], out, allowDrop = [] }: Request): Project {
  const named = [...new Set(specs.map((spec) => resolve(cwd, spec)))];
  const rootAbove = (folder: string) =>
    foldersUpFrom(folder).find((it) => existsSync(join(it, "package.json"))) ?? cwd;
  for (const spec of named) {
    const shown = relative(cwd, spec) || ".";
    if (!existsSync(spec))
      throw new CannotRunError(
        `there is no spec at ${shown}`,
        suggestSpecs(spec, rootAbove(cwd), cwd),
      );
    if (statSync(spec).isDirectory())
      throw new CannotRunError(`${shown} is a folder`, suggestSpecs(spec, rootAbove(cwd), cwd));
  }
  const [root = rootAbove(cwd), other] = new Set(named.map((spec) => rootAbove(dirname(spec))));
  if (other !== undefined) {
    throw new CannotRunError(
      `the specs belong to two packages, ${root} and ${other}`,
      "run the command once for each",
    );
  }
  const folder = out === undefined ? undefined : resolve(cwd, out);
  return { ...layoutOf(root, recordedSettings(root), folder), named, allowDrop };
}

/** `out` is the absolute path of a folder that a command was given in place of the recorded one. */
export function layoutOf(root: string, settings: Partial<Settings>, out?: string): Layout {
  const { out: recorded, imports } = { ...defaultSettings, ...settings };
  const usualOut = resolve(root, recorded);
  if (foldersUpFrom(root).includes(out ?? usualOut)) {
    throw new CannotRunError(
      "the output folder cannot be the project's root, or hold it",
      `give ${out === undefined ? "`mcpgen.out` in package.json" : "`--out`"} a folder of its own`,
    );
  }
  return { root, out: out ?? usualOut, usualOut, imports };
}
