import { z } from "zod";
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

/** Returns the versions of a package that generated code is tested with. */
export function rangeOf(name: string): string {
  return ownPackage.dependencies[name] ?? ownPackage.devDependencies[name] ?? "*";
}
