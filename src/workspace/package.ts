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

// npm picks by the Node version: 13 needs Node 22, and 12 has no binary for the newest.
const widened: Record<string, string> = { "better-sqlite3": "^12.11.1 || ^13.2.0" };

/** The versions of a package that generated code is tested with. */
export function rangeOf(name: string): string {
  return widened[name] ?? ownPackage.dependencies[name] ?? ownPackage.devDependencies[name] ?? "*";
}
