import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { CannotRun } from "../diagnostics/diagnostic.js";

/** What a command was asked to work on. Relative paths start at `cwd`. */
export interface Request {
  readonly cwd: string;
  readonly specs?: readonly string[] | undefined;
  readonly out?: string | undefined;
  readonly allowDrop?: readonly string[] | undefined;
}

export interface Project {
  readonly root: string;
  readonly out: string;
  /** The specs that were named. Empty where the default ones are meant. */
  readonly named: readonly string[];
  /** The entities and fields whose stored values a new migration may drop. */
  readonly allowDrop: readonly string[];
}

export function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

export function locate({ cwd, specs = [], out, allowDrop = [] }: Request): Project {
  const named = [...new Set(specs.map((spec) => resolve(cwd, spec)))];
  const absent = named.find((spec) => !existsSync(spec));
  if (absent !== undefined) throw new CannotRun(`there is no spec at ${relative(cwd, absent)}`);

  const rootAbove = (folder: string) =>
    foldersUpFrom(folder).find((it) => existsSync(join(it, "package.json"))) ?? cwd;
  const [root = rootAbove(cwd), other] = new Set(named.map((spec) => rootAbove(dirname(spec))));
  if (other !== undefined) {
    throw new CannotRun(
      `the specs belong to two packages, ${root} and ${other}`,
      "run the command once for each",
    );
  }
  const folder = out === undefined ? join(root, "generated") : resolve(cwd, out);
  if (foldersUpFrom(root).includes(folder)) {
    throw new CannotRun(
      "the output folder cannot be the project's root, or hold it",
      "give `--out` a folder of its own",
    );
  }
  return { root, out: folder, named, allowDrop };
}
