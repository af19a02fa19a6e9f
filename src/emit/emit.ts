import { jsonForDiffs } from "../diagnostics/json-layout.js";
import type { History } from "../migrate/history.js";
import type { Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { Problems } from "../spec/problems.js";
import { surfaceDocument } from "../surface/document.js";
import type { Surface } from "../surface/surface.js";
import { clientFile } from "./client.js";
import { Context } from "./context.js";
import { contractTests } from "./contract/files.js";
import { compiledFieldsFile } from "./derived.js";
import { entityFile } from "./entity.js";
import { indexFile, mainFile } from "./entry-points.js";
import { handlerTypesFile, starterModule, userCodeFile } from "./handlers.js";
import { marker } from "./marker.js";
import { migrationsFile } from "./migrations.js";
import type { Layout } from "./paths.js";
import { promptsFile } from "./prompts.js";
import { readmeText } from "./readme.js";
import { resourcesFile } from "./resources.js";
import { storeFile } from "./store.js";
import { jsonText } from "./text.js";
import { toolFile } from "./tool.js";
import { compiledReportsFile } from "./tools/report.js";
import { statementsFile } from "./tools/sql.js";

/** File contents by path, relative to the output folder. */
export type Files = Map<string, string>;

// This makes mcpgen's own folders ESM, whatever the project's module type, and affects no others.
const esmPackage = jsonText({ description: marker(), type: "module" });

/** The keys of `surface.json` whose members change with a spec's fields, arguments and roles. */
const surfaceLists = [
  "properties",
  "fields",
  "units",
  "strings",
  "behaviour",
  "access",
  "toolsets",
];

export interface ServerFiles {
  readonly files: Files;
  /** The files that are written once and then belong to the user, by absolute path. */
  readonly starters: Files;
}

export async function serverFiles(
  server: Server,
  surface: Surface,
  history: History,
  layout: Layout,
  problems: Problems,
): Promise<ServerFiles> {
  const context = new Context(server, surface, layout);
  const { handlers } = server;
  const sqlTools = toolsOfKind(server.tools, "sql");
  const reports = toolsOfKind(server.tools, "report");
  const sources = [
    mainFile(context),
    indexFile(context),
    storeFile(context),
    await clientFile(context),
    ...(history.migrations.size > 0 ? [migrationsFile(context, history)] : []),
    ...(sqlTools.length > 0 ? [statementsFile(context, sqlTools)] : []),
    ...(reports.length > 0 ? [compiledReportsFile(context, reports)] : []),
    ...compiledFieldsFile(context),
    ...(server.resources.length > 0 ? [await resourcesFile(context)] : []),
    ...(server.prompts.length > 0 ? [await promptsFile(context)] : []),
    ...(handlers === undefined ? [] : [handlerTypesFile(context), userCodeFile(context, handlers)]),
    ...(await Promise.all(server.entities.map((entity) => entityFile(context, entity)))),
    ...(await Promise.all(surface.tools.map((tool) => toolFile(context, tool)))),
    ...contractTests(context, problems),
  ];
  const files: Files = new Map();
  // Files are formatted one at a time. The formatter starts a thread for each concurrent call,
  // which costs more than it saves.
  for (const source of sources) files.set(source.path, await source.text());
  files.set(
    context.path("surface.json"),
    jsonForDiffs(
      { $comment: marker(context.spec), ...surfaceDocument(server, surface) },
      surfaceLists,
    ),
  );
  files.set(context.path("README.md"), readmeText(context));
  files.set(context.path("package.json"), esmPackage);
  return {
    files,
    starters: new Map(handlers === undefined ? [] : [[handlers, starterModule(context, handlers)]]),
  };
}
