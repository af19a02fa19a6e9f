import { resolve } from "node:path";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import type { Server } from "../model/model.js";
import { joinList } from "../runtime/text/wording.js";

export interface SpecOptions {
  readonly spec?: string | undefined;
  readonly out?: string | undefined;
}

export function specsOf({ spec }: SpecOptions): string[] {
  return spec === undefined ? [] : [spec];
}

/** Returns the servers of these specs, or all servers if no spec is named. */
export function namedServers(servers: readonly Server[], specs: readonly string[]): Server[] {
  if (specs.length === 0) return [...servers];
  const named = specs.map((spec) => {
    const server = servers.find(({ file }) => file === resolve(spec));
    if (!server) throw new CannotRunError(`${spec} is part of another spec`, "name that one");
    return server;
  });
  return [...new Set(named)];
}

export function requireOneServer<T>(all: readonly T[], serverOf: (item: T) => Server): T {
  const [first, other] = all;
  if (!first) throw new CannotRunError("the project has no spec", "run `mcpgen init`");
  if (!other) return first;
  const specs = all.map((it) => portablePath(process.cwd(), serverOf(it).file));
  throw new CannotRunError("the project has several specs", `name ${joinList(specs, "or")}`);
}
