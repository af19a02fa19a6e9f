export const runtimePackage = "mcpgen-runtime";

/** The runtime's entry points besides its main one, each with the optional packages that it needs. */
const entries = {
  client: [],
  files: ["better-sqlite3"],
  jwt: ["jose"],
  main: ["tsx"],
  postgres: ["pg"],
  sqlite: ["better-sqlite3"],
  testing: [],
  yaml: ["yaml"],
} as const;

export type RuntimeEntry = keyof typeof entries;

export function runtimeModule(entry?: RuntimeEntry): string {
  return entry === undefined ? runtimePackage : `${runtimePackage}/${entry}`;
}

/** An import statement starts a line, which no string or comment of a spec can. */
const importedModules = /^import (?:type )?\{[^}]*\} from "([^"]+)";$/gm;

/** The packages that these files need for serving, besides the runtime. */
export function packagesOf(files: ReadonlyMap<string, string>): string[] {
  const sources = [...files].filter(([path]) => path.endsWith(".ts"));
  const imported = new Set(
    sources.flatMap(([, text]) => [...text.matchAll(importedModules)].map(([, name]) => name)),
  );
  const needed = Object.entries(entries).flatMap(([entry, packages]) =>
    imported.has(`${runtimePackage}/${entry}`) ? packages : [],
  );
  return [...new Set(needed)].sort();
}
