import type { Server } from "../model/model.js";
import type { Problems } from "../spec/problems.js";
import { type Surface, surfaceDocument } from "../surface/surface.js";
import { Context, type Layout } from "./context.js";
import { contractTests } from "./contract/files.js";
import { entityFile } from "./entity.js";
import { indexFile, mainFile } from "./entry-points.js";
import { marker } from "./marker.js";
import { readmeText } from "./readme.js";
import { runtimeFiles } from "./runtime.js";
import { storeFile } from "./store.js";
import { toolFile } from "./tool.js";

/** Text by path from the output folder. */
export type Files = Map<string, string>;

export async function serverFiles(
  server: Server,
  surface: Surface,
  layout: Layout,
  problems: Problems,
): Promise<Files> {
  const context = new Context(server, surface, layout);
  const sources = [
    mainFile(context),
    indexFile(context),
    storeFile(context),
    ...(await Promise.all(server.entities.map((entity) => entityFile(context, entity)))),
    ...(await Promise.all(surface.tools.map((tool) => toolFile(context, tool)))),
    ...contractTests(context, problems),
  ];
  const files = new Map(
    await Promise.all(sources.map(async (it) => [it.path, await it.text()] as const)),
  );
  files.set(
    context.path("surface.json"),
    jsonText({ $comment: marker(context.spec), ...surfaceDocument(surface) }),
  );
  files.set(context.path("README.md"), readmeText(context));
  return files;
}

/** The servers' files and what they share, in the order of their paths. */
export function withSharedFiles(servers: readonly Files[]): Files {
  const own = new Map(servers.flatMap((files) => [...files]));
  // This makes the folder ESM whatever the package around it is.
  const packageJson = jsonText({ description: marker(), type: "module" });
  const all = [...own, ...runtimeFiles(own), ["package.json", packageJson] as const];
  return new Map(all.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function jsonText(value: object): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}
