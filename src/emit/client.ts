import { isDeepStrictEqual } from "node:util";
import { StructureKind } from "ts-morph";
import { aggregateFields } from "../model/tools/aggregate.js";
import { isList } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { allOptional } from "../runtime/tools/reply.js";
import { outputSchema, View } from "../runtime/tools/view.js";
import { isRequired, mapFields } from "../runtime/values/field.js";
import { inputSchema, type JsonSchema, objectSchema } from "../runtime/values/json-schema.js";
import type { ToolSurface } from "../surface/surface.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { literal, Code, stringLiteral } from "./text.js";
import { typeOfSchema, withShortComments } from "./types.js";

/** A typed way to call the server. It loads nothing of the server itself. */
export async function clientFile(context: Context): Promise<SourceFile> {
  const file = context.file("client.ts");
  const members = [];
  for (const surface of context.surface.tools) members.push(await member(context, file, surface));
  file.add({
    kind: StructureKind.Interface,
    name: "Client",
    isExported: true,
    properties: members.map(({ name, type }) => ({ name, type, isReadonly: true })),
  });
  file.add({
    kind: StructureKind.Function,
    name: "createClient",
    docs: [
      "Wraps a connected client of either line of the SDK. A failed call throws a `ToolError`.",
    ],
    isExported: true,
    parameters: [
      {
        name: members.length > 0 ? "client" : "_",
        type: file.runtimeType("ToolCaller", "client"),
      },
    ],
    returnType: "Client",
    statements: [
      `return ${literal(Object.fromEntries(members.map(({ name, value }) => [name, new Code(value)])), 1)};`,
    ],
  });
  return file;
}

async function member(
  context: Context,
  file: SourceFile,
  { tool, declaration }: ToolSurface,
): Promise<{ name: string; type: string; value: string }> {
  const names = context.symbols.tool(tool);
  const hasInput = tool.arguments.length > 0;
  if (hasInput)
    file.addType(
      names.arguments,
      withShortComments(await typeOfSchema(file, inputSchema(declaration.input))),
    );
  const parameter = hasInput
    ? `input${Object.values(declaration.input).some(isRequired) ? "" : "?"}: ${names.arguments}`
    : "";
  const calling = (helper: string, given: string) =>
    `(${given}) => ${file.runtime(helper, "client")}(${["client", stringLiteral(tool.name), given.replace(/\?.*/, "")].filter(Boolean).join(", ")})`;

  const schema = itemSchema(tool) ?? declaration.output.schema;
  file.addType(names.output, await resultType(context, file, { tool, declaration }, schema));
  const name = names.value;
  if (!isList(tool))
    return {
      name,
      type: `(${parameter}) => Promise<${names.output}>`,
      value: calling("call", hasInput ? "input" : ""),
    };
  if (tool.kind !== "search" || tool.choices.length === 0) {
    return {
      name,
      type: `(${parameter}) => Promise<${file.runtimeType("List", "client")}<${names.output}>>`,
      value: calling("list", hasInput ? "input" : ""),
    };
  }
  const usual = tool.columns.map(stringLiteral).join(" | ");
  return {
    name,
    type: `${file.runtimeType("Search", "client")}<${names.arguments}, ${names.output}, ${usual}>`,
    value: calling("list", "input?: object"),
  };
}

/** A list's output type is that of one item, with every field that can be asked for. */
function itemSchema(tool: Tool): JsonSchema | undefined {
  if (tool.kind === "http") return tool.output && outputSchema(allOptional(tool.output));
  if (tool.kind === "sql") return tool.output && outputSchema(tool.output);
  if (tool.kind === "aggregate")
    return outputSchema(
      mapFields(aggregateFields(tool), (field) => ({ ...field, optional: true })),
    );
  if (tool.kind === "custom") return undefined;
  const paths =
    tool.kind !== "search" ? tool.returns : tool.choices.length > 0 ? tool.choices : tool.columns;
  const record = outputSchema(
    new View(tool.entity.table, paths, tool.returns !== undefined).fields,
  );
  return tool.kind === "delete" ? objectSchema({ deleted: record }, ["deleted"]) : record;
}

/** A result that is the whole record says so, and then stays as it is when a field is added. */
async function resultType(
  context: Context,
  file: SourceFile,
  { tool: { entity } }: ToolSurface,
  schema: JsonSchema,
): Promise<string> {
  if (!entity) return typeOfSchema(file, schema);
  const whole = outputSchema(entity.table.fields);
  const row = () => context.rowType(file, entity);
  if (isDeepStrictEqual(schema, whole)) return row();
  return isDeepStrictEqual(schema, objectSchema({ deleted: whole }, ["deleted"]))
    ? `{ deleted: ${row()} }`
    : typeOfSchema(file, schema);
}
