import { z } from "zod";
import { shellWord } from "../emit/text.js";
import { series } from "../runtime/text/wording.js";
import { ownManifest } from "./version.js";

const ranges = z.record(z.string(), z.string());

/** This package's own manifest. */
export const ownPackage = z
  .object({
    version: z.string(),
    files: z.array(z.string()),
    dependencies: ranges,
    devDependencies: ranges,
  })
  .parse(ownManifest);

/** The versions of a package that generated code is tested with. */
export function rangeOf(name: string): string {
  return ownPackage.dependencies[name] ?? ownPackage.devDependencies[name] ?? "*";
}

/** Says that generated code needs these packages, and how to get them. */
export function lackOf(names: readonly string[]): { message: string; hint: string } {
  const wanted = names.map((name) => shellWord(`${name}@${rangeOf(name)}`));
  return {
    message: `the generated code needs ${series(names, "and")}`,
    hint: `run: npm install ${wanted.join(" ")}`,
  };
}
