import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CannotRun, code, type Diagnostic, hasErrors, inOrder } from "../diagnostics/diagnostic.js";
import { portablePath } from "../emit/context.js";
import { type Files, type ServerFiles, serverFiles, withSharedFiles } from "../emit/emit.js";
import { type History, historyOf } from "../migrate/history.js";
import type { Server } from "../model/model.js";
import { NameRegister } from "../model/names.js";
import { resolveServer } from "../model/server.js";
import { loadSpec } from "../spec/load.js";
import { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { surfaceOf } from "../surface/surface.js";
import { manifestName, manifestText, readManifest } from "./manifest.js";
import type { Project } from "./project.js";
import { checkSqlTools } from "./statements.js";

export interface Build {
  readonly diagnostics: readonly Diagnostic[];
  /** Absent where there is an error. */
  readonly output?: Output;
}

export interface Output {
  readonly servers: readonly Server[];
  /** With the manifest last. */
  readonly files: Files;
  readonly history: History["due"];
  readonly starters: ServerFiles["starters"];
  /** The files that the manifest on disk lists. */
  readonly owned: readonly string[];
}

interface Compiled {
  readonly file: string;
  readonly inputs: Set<string>;
  readonly problems: Problems;
  readonly server?: Server;
  readonly history?: History;
  readonly emitted?: ServerFiles;
}

/** Renders a project's whole output in memory. It writes nothing. */
export async function build(project: Project, sources: Sources): Promise<Build> {
  const { root, out, named } = project;
  const manifest = readManifest(out);
  if ("code" in manifest) return { diagnostics: [manifest] };
  // All servers share the runtime, so those that are there already are always kept up to date.
  const known = manifest.specs
    .map((spec) => resolve(root, spec))
    .filter((spec) => existsSync(spec));
  const specs = [
    ...new Set([
      ...(named.length > 0 ? named : sources.glob("specs/*.{yaml,yml}", root)),
      ...known,
    ]),
  ];
  if (specs.length === 0 && manifest.files.length === 0) {
    throw new CannotRun(
      `there is no spec in ${resolve(root, "specs")}`,
      "run `mcpgen init`, or name a spec",
    );
  }

  const compiled = withoutFragments(
    await Promise.all(specs.map((spec) => compile(spec, project, sources))),
  );
  const servers = compiled.flatMap(({ server }) => server ?? []);
  const diagnostics = inOrder([
    ...compiled.flatMap(({ problems }) => problems.diagnostics),
    ...sharedNames(servers),
  ]);
  if (hasErrors(diagnostics)) return { diagnostics };

  const files = withSharedFiles(compiled.flatMap((it) => it.emitted?.files ?? []));
  const paths = compiled.map(({ file }) => portablePath(root, file)).sort();
  files.set(manifestName, manifestText({ specs: paths, files: [...files.keys()] }));
  return {
    diagnostics,
    output: {
      servers,
      files,
      history: new Map(compiled.flatMap((it) => [...(it.history?.due ?? [])])),
      starters: new Map(compiled.flatMap((it) => [...(it.emitted?.starters ?? [])])),
      owned: [...manifest.files, manifestName],
    },
  };
}

async function compile(file: string, project: Project, all: Sources): Promise<Compiled> {
  const [inputs, problems] = [new Set<string>(), new Problems()];
  const sources: Sources = {
    read: (path, mostBytes) => {
      if (path !== file) inputs.add(path);
      return all.read(path, mostBytes);
    },
    glob: (pattern, folder) => all.glob(pattern, folder),
  };
  const spec = loadSpec(file, sources, problems);
  if (!spec) return { file, inputs, problems };
  const server = resolveServer(spec, sources, problems);
  const surface = surfaceOf(server, problems);
  if (problems.failed) return { file, inputs, problems, server };
  checkSqlTools(server, project.root, problems);
  const history = historyOf(server, project.allowDrop, all, problems);
  return {
    file,
    inputs,
    problems,
    server,
    history,
    emitted: await serverFiles(server, surface, history, project, problems),
  };
}

/** An included file or a YAML data file may lie beside the specs without being one. */
function withoutFragments(compiled: Compiled[]): Compiled[] {
  const outermost = compiled.filter(({ file }) =>
    compiled.every(({ inputs }) => !inputs.has(file)),
  );
  return compiled.filter(
    ({ file, server }) => server ?? outermost.every(({ inputs }) => !inputs.has(file)),
  );
}

function sharedNames(servers: readonly Server[]): Diagnostic[] {
  const problems = new Problems();
  const names = new NameRegister(problems);
  for (const { name, place } of servers) {
    names.claim(
      name.toLowerCase(),
      place.at("name"),
      `two specs name their server ${code(name)}`,
      "each needs a folder of its own",
    );
  }
  return problems.diagnostics;
}
