import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { kebabCase } from "change-case";
import { render } from "../emit/templates.js";
import { jsonText } from "../emit/text.js";
import { packageManagerOf } from "../workspace/installed.js";
import { absentEntries, type Entry, parsePackage, withEntries } from "./package-json.js";
import type { Starter } from "./starter-names.js";
import { starterFiles, type StarterFiles } from "./starters.js";

export interface Scaffolded {
  /** Paths from the project root. */
  readonly written: string[];
  /** The files that were there already, and stay as they were. */
  readonly kept: string[];
  /** The prefix of the names of mcpgen's scripts. */
  readonly prefix: string;
}

/**
 * Creates a project in a folder, or adds mcpgen to the package that is there. It overwrites
 * nothing.
 */
export function scaffold(root: string, starter: Starter | StarterFiles | undefined): Scaffolded {
  const name =
    kebabCase(basename(root).replace(/[^\w-]/g, " "))
      .replace(/^[^a-z]+/, "")
      .slice(0, 64) || "server";
  const packagePath = join(root, "package.json");
  const isNew = !existsSync(packagePath);
  const before = isNew
    ? jsonText({ name, version: "0.1.0", private: true, type: "module" })
    : readFileSync(packagePath, "utf8");
  // An app has its own `test` and its own tsconfig.json, unless an earlier `init` made it.
  const isOwn =
    isNew ||
    JSON.stringify(parsePackage(before)["scripts"] ?? {}).includes('"check":"mcpgen check"');
  const [prefix, tsconfig] = isOwn ? ["", "tsconfig.json"] : ["mcp:", "tsconfig.mcp.json"];
  const manager = packageManagerOf(root).name;

  const start = typeof starter === "string" ? starterFiles(starter, name) : starter;
  const values = {
    name,
    prefix,
    manager,
    isNpm: manager === "npm",
    server: start?.server ?? name,
    node: Number.parseInt(process.versions.node),
  };
  const templates: [string, string][] = [
    [tsconfig, "tsconfig.json"],
    [".github/workflows/mcpgen.yml", "workflow.yml"],
    ...(isOwn
      ? ["README.md", ".gitignore"].map((file): [string, string] => [file, file.replace(/^\./, "")])
      : []),
    // An existing app has its own deployment, and a file that the user deleted should not come
    // back.
    ...(isNew
      ? ["Dockerfile", ".dockerignore"].map((file): [string, string] => [
          file,
          file.replace(/^\./, ""),
        ])
      : []),
    ...(isOwn ? [] : [["vitest.mcp.config.mjs", "vitest.config.mjs"] satisfies [string, string]]),
  ];
  const files = [
    ...(start?.files ?? []),
    ...templates.map(([path, template]) => [path, render(`project/${template}`, values)] as const),
  ];

  const result: Scaffolded = { written: [], kept: [], prefix };
  for (const [path, text] of files) {
    const file = join(root, path);
    const isThere = existsSync(file);
    (isThere ? result.kept : result.written).push(path);
    if (isThere) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
  }
  const scripts = {
    [`${prefix}generate`]: "mcpgen generate",
    [`${prefix}check`]: "mcpgen check",
    [`${prefix}typecheck`]: isOwn ? "tsc" : `tsc -p ${tsconfig}`,
    [`${prefix}test`]: isOwn ? "vitest run" : "vitest run --config vitest.mcp.config.mjs",
  };
  const entries = Object.entries(scripts).map((script): Entry => ["scripts", ...script]);
  const after = withEntries(before, absentEntries(before, entries));
  if (after !== before) {
    writeFileSync(packagePath, after);
    result.written.push("package.json");
  }
  return result;
}
