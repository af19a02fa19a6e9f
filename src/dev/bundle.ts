import { chmod } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build, type Message } from "esbuild";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { isBuildFailure } from "../hosts/bundle/bundle.js";
import { locationDefines } from "../hosts/bundle/locations.js";
import type { Sources } from "../spec/sources.js";
import type { Project } from "../workspace/project.js";
import { overlay, sourceOf } from "./overlay.js";
import type { Draft } from "./render.js";

/** Bundles the draft and the user's modules into `outfile`, as if the draft had been written. */
export async function bundle(
  project: Project,
  draft: Draft,
  entryText: string,
  outfile: string,
  sources: Sources,
): Promise<Diagnostic[]> {
  const entry = join(project.out, draft.server.name, "main.ts");
  const starters = [...draft.starters].filter(([file]) => sourceOf(file, sources) === undefined);
  const unwritten = new Map([...draft.files, ...starters, [entry, entryText]]);
  try {
    await build({
      absWorkingDir: project.root,
      entryPoints: [entry],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      target: "node20.19",
      // Node loads the packages, so they are resolved with Node's conditions only.
      conditions: [],
      preserveSymlinks: true,
      sourcemap: "inline",
      sourcesContent: false,
      logLevel: "silent",
      define: locationDefines,
      banner: {
        js: `const require = process.getBuiltinModule("module").createRequire(import.meta.url);`,
      },
      plugins: [overlay(unwritten, sources)],
    });
    await chmod(outfile, 0o600);
    return [];
  } catch (error) {
    if (!isBuildFailure(error)) throw error;
    const fileOf = ({ location }: Message) => resolve(project.root, location?.file ?? "");
    const textOf = (file: string) => (unwritten.has(file) ? undefined : sourceOf(file, sources));
    return error.errors.map((it) => diagnosticOf(it, fileOf(it), textOf(fileOf(it))));
  }
}

function diagnosticOf(
  { text: message, location, detail }: Message,
  file: string,
  text: string | undefined,
): Diagnostic {
  const hint = typeof detail === "string" ? `is ${detail} installed?` : undefined;
  if (!location || text === undefined) return { code: "cannot-run", message, hint };
  const lines = text.split("\n", location.line - 1).reduce((sum, it) => sum + it.length + 1, 0);
  // esbuild counts columns in bytes.
  const start = lines + Buffer.from(location.lineText).toString("utf8", 0, location.column).length;
  const excerpt = { text, start, end: start + location.length };
  return { code: "cannot-run", message, hint, location: { file, excerpt } };
}
