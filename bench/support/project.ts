import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";

// Where this is set, Node reads the certificates at each start, which triples the time that it takes.
delete process.env["NODE_EXTRA_CA_CERTS"];

export const cli = resolve("dist/cli/main.js");

/** Where the public data sets are looked for. */
export const dataFolder = resolve("../shared/data");

const roots: string[] = [];
process.on("exit", () => {
  for (const root of roots) rmSync(root, { recursive: true, force: true });
});

/** A package that borrows this repository's installed ones, and is removed at the exit. */
export function temporaryProject(files: Readonly<Record<string, string>>): string {
  const root = mkdtempSync(join(tmpdir(), "mcpgen-bench-"));
  roots.push(root);
  symlinkSync(resolve("node_modules"), join(root, "node_modules"), "junction");
  for (const [name, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

export function mcpgen(root: string, ...args: string[]): void {
  execFileSync(process.execPath, [cli, ...args], { cwd: root, stdio: "pipe" });
}

/** Only the types are taken out, so that no loader is measured. Packages stay imports. */
export async function transpile(source: string, outfile: string): Promise<string> {
  await build({
    entryPoints: [source],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  return outfile;
}

/** The program itself: its package's launcher would add a Node process. */
export function toolboxProgram(): string {
  const [program] = globSync("bench/peers/node_modules/@toolbox-sdk/server-*/bin/toolbox*");
  if (program === undefined) throw new Error("Toolbox is not installed. Run npm run bench.");
  return resolve(program);
}
