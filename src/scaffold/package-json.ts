import { applyEdits, modify } from "jsonc-parser";
import { CannotRun } from "../diagnostics/diagnostic.js";
import { isObject } from "../runtime/values/json.js";
import { rangeOf } from "../workspace/package.js";

// All that any server may need, so that a change to the spec needs no install.
export const serverPackages = [
  "@exodus/bytes",
  "@modelcontextprotocol/node",
  "@modelcontextprotocol/server",
  "@opentelemetry/api",
  "better-sqlite3",
  "csv-parse",
  "fastest-levenshtein",
  "jose",
  "jsonc-parser",
  "kysely",
  "pg",
  "tsx",
  "ws",
  "yaml",
];
export const testPackages = [
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/sdk",
  "@types/better-sqlite3",
  "@types/node",
  "@types/pg",
  "@types/ws",
  "typescript",
  "vitest",
];

const dependencySections = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
];

export interface Additions {
  readonly scripts: Record<string, string>;
  /** Asked only if the package does not depend on mcpgen yet. */
  readonly mcpgen: () => string;
}

export function parsePackage(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text.trim());
    if (isObject(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new CannotRun(
    "package.json is not a valid JSON object",
    "mend it, and run `mcpgen init` again",
  );
}

/** A package.json with what it lacks added. All that it has stays, down to the indentation. */
export function withAdditions(text: string, { scripts, mcpgen }: Additions): string {
  const existing = parsePackage(text);
  const has = (section: string, name: string) =>
    isObject(existing[section]) && name in existing[section];
  const isDependency = (name: string) => dependencySections.some((section) => has(section, name));
  const range = (name: string) => (name === "mcpgen" ? mcpgen() : rangeOf(name));
  const additions: (readonly [section: string, name: string, value: unknown])[] = [
    ...Object.entries(scripts).map(([name, command]) => ["scripts", name, command] as const),
    ...serverPackages
      .filter((name) => !isDependency(name))
      .map((name) => ["dependencies", name, range(name)] as const),
    ...[...testPackages, "mcpgen"]
      .sort()
      .filter((name) => !isDependency(name))
      .map((name) => ["devDependencies", name, range(name)] as const),
    // Newer npm runs only the install scripts that are listed, and these two fetch their binaries.
    ...["better-sqlite3", "esbuild"].map((name) => ["allowScripts", name, true] as const),
  ];
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return additions
    .filter(([section, name]) => !has(section, name))
    .reduce(
      (edited, [section, name, value]) =>
        applyEdits(edited, modify(edited, [section, name], value, { formattingOptions })),
      text,
    );
}
