import { isDeepStrictEqual } from "node:util";
import { StructureKind } from "ts-morph";
import { readableFields } from "../model/paths.js";
import { nextPropertyOf } from "../model/tools/http-arguments.js";
import { isList, toolsOfKind, traitsOf } from "../model/tools/kinds.js";
import { type ByKind, dispatch, fieldsOf, type Tool } from "../model/tools/tool.js";
import { callArguments, requestIdName } from "../runtime/tools/call-shape.js";
import { relationsIn } from "../runtime/tools/child-list.js";
import { allOptional, besideBody } from "../runtime/tools/reply.js";
import { outputSchema } from "../runtime/tools/view.js";
import { type Fields, isRequired, mapFields } from "../runtime/values/field.js";
import { inputSchema, type JsonSchema, objectSchema } from "../runtime/values/json-schema.js";
import { isInside } from "../runtime/values/paths.js";
import type { ToolSurface } from "../surface/surface.js";
import type { Context } from "./context.js";
import { readableType } from "./links.js";
import type { SourceFile } from "./source-file.js";
import { callWith, literal, Code, stringLiteral } from "./text.js";
import { typeOfSchema, withShortComments } from "./types.js";

const sdkTimeoutMs = 60_000;
/** The client waits this much longer than the server, so that the server's own error arrives. */
const timeoutMarginMs = 5000;

/** Generates the typed client, which loads none of the server's code. */
export async function clientFile(context: Context): Promise<SourceFile> {
  const file = context.file("client.ts");
  const members = [];
  for (const surface of context.surface.tools)
    members.push(await clientMethod(context, file, surface));
  file.add({
    kind: StructureKind.Interface,
    name: "Client",
    isExported: true,
    properties: members.map(({ name, type }) => ({ name, type, isReadonly: true })),
  });
  const timeout = context.server.limits.timeoutMs + timeoutMarginMs;
  const waitsLonger = members.length > 0 && timeout > sdkTimeoutMs;
  file.add({
    kind: StructureKind.Function,
    name: "createClient",
    docs: ["Wraps a connected client of SDK 1.x or 2.x. A failed call throws a `ToolError`."],
    isExported: true,
    parameters: [
      {
        name: waitsLonger ? "connected" : members.length > 0 ? "client" : "_",
        type: file.runtimeType("ToolCaller", "client"),
      },
    ],
    returnType: "Client",
    statements: [
      ...(waitsLonger
        ? [`const client = ${file.runtime("withTimeout", "client")}(connected, ${timeout});`]
        : []),
      `return ${literal(Object.fromEntries(members.map(({ name, value }) => [name, new Code(value)])), 1)};`,
    ],
  });
  return file;
}

async function clientMethod(
  context: Context,
  file: SourceFile,
  { tool, declaration }: ToolSurface,
): Promise<{ name: string; type: string; value: string }> {
  const names = context.symbols.tool(tool);
  const sent = callArguments(declaration.input, declaration);
  const hasInput = Object.keys(sent).length > 0;
  if (hasInput)
    file.addType(
      names.arguments,
      callType(tool, await argumentsType(context, file, { tool, declaration })),
    );
  const parameter = hasInput
    ? `input${Object.values(sent).some(isRequired) ? "" : "?"}: ${names.arguments}`
    : "";
  const relations = tool.entity ? relationsIn(traitsOf(tool).itemFields()) : [];
  const methodCode = (helper: string, parameters: string) => {
    const input = parameters === "" ? (relations.length > 0 ? [{}] : []) : [new Code("input")];
    const given = [new Code("client"), tool.name, ...input];
    return `(${parameters}) => ${callWith(file.runtime(helper, "client"), given, relations)}`;
  };

  const schema = dispatch(itemSchemas, tool) ?? declaration.output.schema;
  const result = await resultType(context, file, { tool, declaration }, schema);
  const metrics = metricsType(context, file, tool);
  file.addType(names.output, metrics ? `${result} & ${metrics}` : result);
  const name = names.value;
  if (!isList(tool))
    return {
      name,
      type: `(${parameter}) => Promise<${names.output}>`,
      value: methodCode("call", hasInput ? "input" : ""),
    };
  const { showsRecords, pathChoices, shownPaths = [] } = traitsOf(tool);
  if (!showsRecords || !pathChoices.some(({ use, paths }) => use === "show" && paths.length > 0)) {
    return {
      name,
      type: `(${parameter}) => Promise<${file.runtimeType("List", "client")}<${names.output}>${await besideItems(file, tool)}>`,
      value: methodCode("list", hasInput ? "input" : ""),
    };
  }
  const columns = shownPaths.map((path) => relations.find((it) => isInside(path, it)) ?? path);
  const defaultPaths = [...new Set(columns)].map(stringLiteral).join(" | ");
  return {
    name,
    type: `${file.runtimeType("Search", "client")}<${names.arguments}, ${names.output}, ${defaultPaths}>`,
    value: methodCode("list", "input?: object"),
  };
}

/** Returns what an HTTP tool's list has beside the properties of every list. */
async function besideItems(file: SourceFile, tool: Tool): Promise<string> {
  const [request] = toolsOfKind([tool], "http");
  if (!request) return "";
  const { next_cursor: _usual, ...fields } = besideBody({
    headers: request.headers,
    next: nextPropertyOf(request.operation),
  });
  return Object.keys(fields).length > 0
    ? ` & ${await typeOfSchema(file, outputSchema(fields))}`
    : "";
}

function callType({ many, isIdempotent }: Tool, own: string): string {
  const id = isIdempotent ? [`${requestIdName}?: string`] : [];
  if (many !== undefined) return `{ ${[`items: (${own})[]`, ...id].join("; ")} }`;
  return isIdempotent ? `${own} & { ${id.join()} }` : own;
}

/**
 * For an entity tool the type is derived from the fields, so a change to them does not change this
 * file.
 */
async function argumentsType(
  context: Context,
  file: SourceFile,
  { tool, declaration }: ToolSurface,
): Promise<string> {
  if (!tool.entity)
    return withShortComments(
      await typeOfSchema(file, inputSchema(documented(tool, declaration.input)), declaration.input),
    );
  const fields = file.type(context.toolModule(tool), context.symbols.tool(tool).inputFields);
  const row = context.rowType(file, tool.entity);
  return `${file.runtimeType("ArgumentsOf", "client")}<typeof ${fields}, ${row}>`;
}

/** An explore tool's argument lists all columns, so its description would change with each field. */
function documented(tool: Tool, input: Fields): Fields {
  return toolsOfKind([tool], "explore").length > 0 ? fieldsOf(tool.arguments) : input;
}

/** A row of a caller's own query. */
const anyRecord: JsonSchema = { type: "object" };

function recordSchema(tool: Tool): JsonSchema {
  const { itemFields, wrapper } = traitsOf(tool);
  const record = outputSchema(itemFields());
  return wrapper === undefined ? record : objectSchema({ [wrapper]: record }, [wrapper]);
}

/**
 * The schema of the result, or of one list item with every selectable field. Undefined means that
 * the advertised schema is used.
 */
const itemSchemas: ByKind<[], JsonSchema | undefined> = {
  get: recordSchema,
  search: recordSchema,
  create: recordSchema,
  update: recordSchema,
  upsert: recordSchema,
  delete: recordSchema,
  restore: recordSchema,
  aggregate: (tool) =>
    outputSchema(
      mapFields(traitsOf(tool).itemFields(), (it, name) =>
        name === "count" || tool.groups.includes(name) ? { ...it, optional: true } : undefined,
      ),
    ),
  explore: () => anyRecord,
  describe: () => undefined,
  report: ({ output }) => outputSchema(output),
  sql: ({ output }) => output && outputSchema(output),
  http: ({ output, list }) => (list ? outputSchema(allOptional(output ?? {})) : undefined),
  custom: () => undefined,
};

/**
 * Uses the row type if the result is the whole record, so adding a field does not change this file.
 */
async function resultType(
  context: Context,
  file: SourceFile,
  { tool: { entity } }: ToolSurface,
  schema: JsonSchema,
): Promise<string> {
  if (schema === anyRecord) return `Record<string, ${file.runtimeType("Json")}>`;
  if (!entity) return typeOfSchema(file, schema);
  const whole = outputSchema(entity.table.fields);
  const row = () => context.rowType(file, entity);
  if (isDeepStrictEqual(schema, whole)) return row();
  if (isDeepStrictEqual(schema, outputSchema(readableFields(entity.table))))
    return readableType(context, file, entity);
  return isDeepStrictEqual(schema, objectSchema({ deleted: whole }, ["deleted"]))
    ? `{ deleted: ${row()} }`
    : typeOfSchema(file, schema);
}

/** An aggregate's statistics are derived from its arguments, as each new number would add four. */
function metricsType(context: Context, file: SourceFile, tool: Tool): string | undefined {
  const [aggregate] = toolsOfKind([tool], "aggregate");
  if (!aggregate || tool.arguments.length === 0) return undefined;
  const { entity } = aggregate;
  const hasReferences = Object.values(entity.table.fields).some(({ ref }) => ref);
  const links = hasReferences ? [context.entityType(file, entity, "links")] : [];
  const row = [readableType(context, file, entity), ...links].join(" & ");
  const offered = context.symbols.tool(tool).arguments;
  return `${file.runtimeType("MetricsOf", "client")}<${offered}, ${row}>`;
}
