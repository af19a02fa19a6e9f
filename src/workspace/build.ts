import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import { type Files, type ServerFiles, serverFiles } from "../emit/emit.js";
import { type History, historyOf } from "../migrate/history.js";
import type { Server } from "../model/model.js";
import type { Sources } from "../spec/sources.js";
import type { Surface } from "../surface/surface.js";
import { diagnosticsOf, loadAll, type Loaded, surfacesOf } from "./compile.js";
import { type Manifest, manifestName, manifestText, readManifest } from "./manifest.js";
import type { Project } from "./project.js";
import { checkSqlTools } from "./statements.js";
import { versionMismatch } from "./version-mismatch.js";

export interface Build {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent where there is an error. */
  readonly output?: Output;
}

export interface Output {
  readonly servers: readonly Server[];
  readonly surfaces: ReadonlyMap<Server, Surface>;
  /** With the manifest last. */
  readonly files: Files;
  readonly history: History["pendingFiles"];
  readonly starters: ServerFiles["starters"];
  /** The files that the manifest on disk lists. */
  readonly owned: readonly string[];
}

/** Gives the reason not to work on what another version of mcpgen has left in a project. */
export type VersionCheck = (project: Project, manifest: Manifest) => Diagnostic | undefined;

/** Renders a project's whole output in memory. It writes nothing. */
export async function build(
  project: Project,
  sources: Sources,
  checkVersion: VersionCheck = versionMismatch,
): Promise<Build> {
  const manifest = readManifest(project.out);
  if ("code" in manifest) return { diagnostics: [manifest] };
  const mismatch = checkVersion(project, manifest);
  if (mismatch) return { diagnostics: [mismatch] };
  const loaded = loadAll(project, manifest, sources);
  const rendered = (await Promise.all(loaded.map((it) => render(it, project, sources)))).filter(
    (it) => it !== undefined,
  );
  const diagnostics = diagnosticsOf(loaded);
  if (hasErrors(diagnostics)) return { diagnostics };

  const files = new Map(
    rendered.flatMap((it) => [...it.files]).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
  const specs = loaded.map(({ file }) => portablePath(project.root, file)).sort();
  files.set(manifestName, manifestText({ specs, files: [...files.keys()] }));
  const surfaces = surfacesOf(loaded);
  return {
    diagnostics,
    output: {
      servers: [...surfaces.keys()],
      surfaces,
      files,
      history: new Map(rendered.flatMap(({ history }) => [...history.pendingFiles])),
      starters: new Map(rendered.flatMap(({ starters }) => [...starters])),
      owned: [...manifest.files, manifestName],
    },
  };
}

async function render(
  { server, surface, problems }: Loaded,
  project: Project,
  sources: Sources,
): Promise<(ServerFiles & { readonly history: History }) | undefined> {
  if (!server || !surface) return undefined;
  checkSqlTools(server, project.root, problems);
  const history = historyOf(server, project.allowDrop, sources, problems);
  return { history, ...(await serverFiles(server, surface, history, project, problems)) };
}
