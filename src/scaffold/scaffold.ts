import { basename, dirname, join } from "node:path";
import { kebabCase } from "change-case";
import { portablePath } from "../diagnostics/paths.js";
import type { Layout } from "../emit/paths.js";
import { jsonText } from "../emit/text.js";
import type { PackageManager } from "../workspace/package-manager.js";
import { parsePackage } from "../workspace/settings.js";
import type { Edits } from "./edits.js";
import type { Imported } from "./import-source.js";
import { managerVersion } from "./manager-commands.js";
import { addAbsentEntries, type Entry } from "./package-json.js";
import type { Starter } from "./starter-names.js";
import { starterFiles } from "./starters.js";

export interface Scaffolded {
  readonly name: string;
  /** Whether the folder had no package.json. */
  readonly isNew: boolean;
  /** Whether `init` made the package, now or earlier. An app has its own `test` and tsconfig.json. */
  readonly isOwn: boolean;
  /** The prefix of the names of mcpgen's scripts. */
  readonly prefix: string;
  /** The path from the root to an imported data file that the server reads outside `specs/`. */
  readonly dataFile: string | undefined;
}

/** Creates a package with a first spec, or adds mcpgen's scripts and the spec to the one that is there. */
export function scaffold(
  edits: Edits,
  layout: Layout,
  manager: PackageManager,
  starter: Starter | Imported | undefined,
): Scaffolded {
  const { root } = layout;
  const name =
    kebabCase(basename(root).replace(/[^\w-]/g, " "))
      .replace(/^[^a-z]+/, "")
      .slice(0, 64) || "server";
  const packagePath = join(root, "package.json");
  const isNew = edits.read(packagePath) === undefined;
  const packageText = edits.read(packagePath) ?? newPackage(name, root, manager);
  const isOwn =
    isNew ||
    JSON.stringify(parsePackage(packageText)["scripts"] ?? {}).includes('"check":"mcpgen check"');
  const prefix = isOwn ? "" : "mcp:";
  const scripts = {
    generate: "mcpgen generate",
    check: "mcpgen check",
    typecheck: isOwn ? "tsc" : "tsc -p tsconfig.mcp.json",
    test: isOwn ? "vitest run" : "vitest run --config vitest.mcp.config.mjs",
  };
  const entries = Object.entries(scripts).map(([script, command]): Entry => [
    ["scripts", prefix + script],
    command,
  ]);
  edits.write(packagePath, packageText);
  addAbsentEntries(edits, root, entries);
  const start = typeof starter === "string" ? starterFiles(starter, name, layout) : starter;
  for (const [path, content] of start?.files ?? []) edits.create(join(root, path), content);
  const dataFile = typeof starter === "object" ? dataFileOf(starter, root) : undefined;
  return { name, isNew, isOwn, prefix, dataFile };
}

function dataFileOf({ source, draft }: Imported, root: string): string | undefined {
  if (source.kind !== "data" || draft.toLoad) return undefined;
  const path = portablePath(root, source.location);
  // A file from outside the project has been copied into `specs/`.
  return path.startsWith("../") || path.startsWith("specs/") ? undefined : path;
}

function newPackage(name: string, root: string, manager: PackageManager): string {
  const version = manager.kind !== "npm" && manager.home === root && managerVersion(manager);
  // Two packages of a workspace may have folders of the same name.
  const above =
    manager.home === root
      ? ""
      : kebabCase(portablePath(manager.home, dirname(root)).replace(/[^\w-]/g, " "));
  return jsonText({
    name: above ? `${above}-${name}` : name,
    version: "0.1.0",
    private: true,
    type: "module",
    ...(version && { packageManager: `${manager.name}@${version}` }),
  });
}
