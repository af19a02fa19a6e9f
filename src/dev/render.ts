import { dirname, join, relative, sep } from "node:path";
import {
  CannotRunError,
  type Diagnostic,
  hasErrors,
  sortDiagnostics,
} from "../diagnostics/diagnostic.js";
import { type Files, serverFiles } from "../emit/emit.js";
import { type History, historyOf } from "../migrate/history.js";
import type { AllowedDrops } from "../migrate/losses.js";
import type { Server } from "../model/model.js";
import { joinList } from "../runtime/text/wording.js";
import { Problems } from "../spec/problems.js";
import { missingFile, type Sources } from "../spec/sources.js";
import type { Surface } from "../surface/surface.js";
import { loadAll } from "../workspace/compile.js";
import { withLint } from "../workspace/lint.js";
import type { Project } from "../workspace/project.js";
import { checkSqlTools } from "../workspace/statements.js";

/** One server's generated code, held in memory and never written. */
export interface Draft {
  readonly server: Server;
  readonly surface: Surface;
  /** The files, keyed by the absolute paths that `generate` would write them to. */
  readonly files: Files;
  /** The starter files that are used until the user's own files exist. */
  readonly starters: Files;
  /** False if the stored schema cannot be migrated to the spec's. */
  readonly canMigrate: boolean;
}

/**
 * Errors in another server must not stop this one, so previously generated servers are left out.
 */
const emptyManifest = { specs: [], files: [] };

/** Returns the spec that was named, or else the project's only one. */
export async function chosenSpec(project: Project, sources: Sources): Promise<string> {
  const specs = project.named[0]
    ? project.named
    : (await loadAll(project, emptyManifest, sources)).map(({ file }) => file);
  const [only, other] = specs;
  if (only !== undefined && other === undefined) return only;
  const names = specs.map((spec) => relative(process.cwd(), spec));
  throw new CannotRunError("the project has several specs", `name ${joinList(names, "or")}`);
}

export async function render(
  project: Project,
  spec: string,
  sources: Sources,
): Promise<{ diagnostics: Diagnostic[]; draft?: Draft }> {
  const [loaded] = await loadAll({ ...project, named: [spec] }, emptyManifest, sources);
  if (!loaded) return { diagnostics: [] };
  const { server, surface, problems } = loaded;
  if (!server || !surface) return { diagnostics: sortDiagnostics(problems.diagnostics) };
  checkSqlTools(server, project.root, problems);
  const { history, refusals, canMigrate } = throwawayHistory(server, sources);
  const { files, starters } = await serverFiles(server, surface, history, project, problems);
  if (hasErrors(problems.diagnostics))
    return { diagnostics: sortDiagnostics(problems.diagnostics) };
  return {
    diagnostics: withLint({
      diagnostics: [...problems.diagnostics, ...refusals],
      surfaces: new Map([[server, surface]]),
    }),
    draft: {
      server,
      surface,
      files: new Map([...files].map(([path, text]) => [join(project.out, path), text])),
      starters,
      canMigrate,
    },
  };
}

/**
 * A throwaway copy may lose data, so a migration that `generate` would refuse is reported but still
 * applied.
 */
function throwawayHistory(
  server: Server,
  sources: Sources,
): { history: History; refusals: Diagnostic[]; canMigrate: boolean } {
  const attempt = (allowed: AllowedDrops, from: Sources) => {
    const problems = new Problems();
    return { history: historyOf(server, allowed, from, problems), problems };
  };
  const strict = attempt([], sources);
  const refusals = strict.problems.diagnostics;
  const { history, problems } = strict.problems.failed
    ? attempt({ includes: () => true }, sources)
    : strict;
  if (!problems.failed) return { history, refusals, canMigrate: true };
  const migrationsFolder = join(dirname(server.file), "migrations") + sep;
  const withoutMigrations: Sources = {
    read: (file, maxBytes) =>
      file.startsWith(migrationsFolder) ? missingFile : sources.read(file, maxBytes),
    glob: () => [],
  };
  return { history: attempt([], withoutMigrations).history, refusals, canMigrate: false };
}
