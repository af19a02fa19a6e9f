import { resolve } from "node:path";
import { CannotRun, type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import { portablePath } from "../emit/context.js";
import type { Server } from "../model/model.js";
import { series } from "../runtime/text/wording.js";
import { check } from "../workspace/check.js";
import { Disk } from "../workspace/disk.js";
import { locate, type Project } from "../workspace/project.js";
import { mendingCommand } from "./check.js";
import { errorCount, print } from "./report.js";

export interface SpecOptions {
  readonly spec?: string | undefined;
  readonly out?: string | undefined;
}

export function specsOf({ spec }: SpecOptions): string[] {
  return spec === undefined ? [] : [spec];
}

export function printErrors(diagnostics: readonly Diagnostic[]): number {
  return print("text", { diagnostics, summary: `${errorCount(diagnostics)}.` });
}

/** The servers of these specs, or all where none is named. */
function namedServers(servers: readonly Server[], specs: readonly string[]): Server[] {
  if (specs.length === 0) return [...servers];
  const named = specs.map((spec) => {
    const server = servers.find(({ file }) => file === resolve(spec));
    if (!server) throw new CannotRun(`${spec} is part of another spec`, "name that one");
    return server;
  });
  return [...new Set(named)];
}

export function onlyOne<T>(all: readonly T[], serverOf: (item: T) => Server): T {
  const [first, other] = all;
  if (!first) throw new CannotRun("the project has no spec", "run `mcpgen init`");
  if (!other) return first;
  const specs = all.map((it) => portablePath(process.cwd(), serverOf(it).file));
  throw new CannotRun("the project has several specs", `name ${series(specs, "or")}`);
}

/** Works on generated code only if it matches the specs: anything else would mislead. */
export async function withServers(
  { specs = [], out }: { specs?: string[] | undefined; out?: string | undefined },
  work: (project: Project, servers: readonly Server[]) => Promise<number>,
): Promise<number> {
  const project = locate({ cwd: process.cwd(), specs, out });
  const command = mendingCommand({ specs, out });
  const { diagnostics, servers, drifted } = await check(project, new Disk(), command);
  if (drifted > 0)
    throw new CannotRun("the generated code is not up to date", `run \`${command}\``);
  if (hasErrors(diagnostics)) return printErrors(diagnostics);
  return work(project, namedServers(servers, specs));
}

export function withServer(
  options: SpecOptions,
  work: (project: Project, server: Server) => Promise<number>,
): Promise<number> {
  return withServers({ specs: specsOf(options), out: options.out }, (project, servers) =>
    work(
      project,
      onlyOne(servers, (it) => it),
    ),
  );
}
