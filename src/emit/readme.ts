import { portablePath } from "../diagnostics/paths.js";
import { defaultStorageOf } from "../engines/storages.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { Example, Tool } from "../model/tools/tool.js";
import { toolsOfRole } from "../model/views.js";
import { variableFor } from "../runtime/node/flags.js";
import { joinList } from "../runtime/text/wording.js";
import { callArguments } from "../runtime/tools/call-shape.js";
import { type Field, type Fields, isRequired } from "../runtime/values/field.js";
import { wireType } from "../runtime/values/json-schema.js";
import type { Context } from "./context.js";
import { marker } from "./marker.js";
import { databasePath } from "./paths.js";
import { render } from "./templates.js";
import { commentText, shellWord } from "./text.js";

/** Generates the server's README: how to connect, and its tools as the model sees them. */
export function readmeText(context: Context): string {
  const { server, surface, layout, spec } = context;
  const folder = `${portablePath(layout.root, layout.out) || "."}/${server.name}`;
  const { engine, keeps, needsServer } = defaultStorageOf(server.storage.types);
  const database = databasePath(context);
  const out = portablePath(layout.root, layout.out);
  const where = [spec, ...(layout.out === layout.usualOut ? [] : ["--out", out])]
    .map(shellWord)
    .join(" ");
  const asRole = server.roles.length > 0 ? ` --role ${server.roles[0]}` : "";
  const { keys = {}, jwt } = server.auth ?? {};
  const tokens = [
    ...Object.entries(keys).map(([role, { env }]) => `the key of ${role} from ${env}`),
    ...(jwt ? ["a JWT"] : []),
  ];
  const rolesOf = ({ name }: Tool) =>
    server.roles.filter((role) => toolsOfRole(role, server).some((it) => it.name === name));
  return render("server/README.md", {
    asRole,
    httpRole: server.auth ? "" : asRole,
    tokens: joinList(tokens, "or"),
    marker: commentText(marker(spec)).replaceAll("--", "-\\-"),
    name: server.name,
    heading: server.title ?? server.name,
    description: server.description ?? "",
    spec,
    folder,
    main: `${folder}/main.ts`,
    connect: `npx mcpgen connect claude-desktop ${where}${asRole} --write`,
    hasStorage: server.entities.length > 0,
    isInMemory: keeps === "memory",
    isInFiles: keeps === "dataFiles",
    needsServer,
    engine: engine.title,
    testUrlVariable: `MCP_TEST_${engine.name.toUpperCase()}_URL`,
    toolsets: [...server.toolsets].map(([name, tools]) => ({
      name,
      tools: tools.map((tool) => `\`${tool.name}\``).join(", "),
    })),
    resources: surface.resources.map(({ declaration: { uri, mimeType, description = "" } }) => ({
      uri,
      mimeType,
      description,
    })),
    prompts: surface.prompts.map(
      ({ declaration: { name, description = "", arguments: declared } }) => ({
        name,
        description,
        arguments: Object.keys(declared).join(", "),
      }),
    ),
    database: typeof database === "string" ? database : `$${database.env}`,
    storageVariable: variableFor(server.name, "storage"),
    databaseVariable: variableFor(server.name, "database"),
    tools: surface.tools.map(
      ({ tool, declaration: { name, description, annotations, input } }) => ({
        name,
        description,
        effect: annotations.readOnlyHint
          ? "reads"
          : annotations.destructiveHint
            ? "changes or removes"
            : "adds",
        roles: rolesOf(tool).join(", "),
        arguments: argumentRows(callArguments(documentedInput(tool, input), tool), ""),
        examples: tool.examples.map(exampleText).join("\n\n"),
      }),
    ),
  });
}

/** An explore tool's argument describes every column, which `surface.json` already shows. */
function documentedInput(tool: Tool, input: Fields): Fields {
  const [explore] = toolsOfKind([tool], "explore");
  if (!explore) return input;
  const tables = explore.entities.map(({ plural }) => plural);
  return { sql: { type: "string", description: `A select over ${joinList(tables, "and")}` } };
}

function argumentRows(fields: Fields, prefix: string): object[] {
  return Object.entries(fields).flatMap(([name, field]) => [
    {
      name: prefix + name,
      type: typeName(field),
      isRequired: isRequired(field),
      description: field.description ?? "",
    },
    ...argumentRows(field.fields ?? {}, `${prefix}${name}${field.list ? "[]" : ""}.`),
  ]);
}

function typeName(field: Field): string {
  const item = (field.omitsChoices ? undefined : field.values?.join(", ")) ?? wireType(field);
  return field.list ? `list of ${item}` : item;
}

function exampleText(example: Example): string {
  const outcome =
    "error" in example
      ? `fails with ${example.error}`
      : `includes ${JSON.stringify(example.expect)}`;
  return `${JSON.stringify(example.input)}\n→ ${outcome}`;
}
