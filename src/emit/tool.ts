import type { SpecField } from "../model/model.js";
import { traitsOf } from "../model/tools/kinds.js";
import { type ByKind, dispatch, fieldsOf, type Tool } from "../model/tools/tool.js";
import { assignmentsOf } from "../model/tools/usage.js";
import { isRequired } from "../runtime/values/field.js";
import type { ToolSurface } from "../surface/surface.js";
import { declaredArguments, defineInputCode, toolArguments } from "./arguments.js";
import type { Context } from "./context.js";
import { toolNeeds } from "./needs.js";
import { toolRestriction } from "./restrictions.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal } from "./text.js";
import { aggregateBody } from "./tools/aggregate.js";
import type { Body, BodyScope } from "./tools/body.js";
import { createBody } from "./tools/create.js";
import { customBody } from "./tools/custom.js";
import { deleteBody } from "./tools/delete.js";
import { describeBody, exploreBody } from "./tools/explore.js";
import { getBody } from "./tools/get.js";
import { httpBody } from "./tools/http.js";
import { reportBody } from "./tools/report.js";
import { restoreBody } from "./tools/restore.js";
import { searchBody } from "./tools/search.js";
import { sqlBody } from "./tools/sql.js";
import { updateBody } from "./tools/update.js";
import { upsertBody } from "./tools/upsert.js";
import { typeOfFields, typeOfInput } from "./types.js";

const bodies: ByKind<[BodyScope], Body> = {
  get: getBody,
  search: searchBody,
  create: createBody,
  update: updateBody,
  upsert: upsertBody,
  delete: deleteBody,
  restore: restoreBody,
  aggregate: aggregateBody,
  explore: exploreBody,
  describe: describeBody,
  report: reportBody,
  sql: sqlBody,
  http: httpBody,
  custom: customBody,
};

export async function toolFile(
  context: Context,
  { tool, declaration }: ToolSurface,
): Promise<SourceFile> {
  const names = context.symbols.tool(tool);
  const file = context.file(`tools/${names.file}.ts`);
  const scope = { file, context };
  const body = dispatch(bodies, tool, scope);
  const { output, question, guards = [], variantFor, call } = body;
  const { api, hasHandler, rawSql, writes } = traitsOf(tool);

  await declareTypes(scope, { tool, declaration }, body);

  const given = firstParameter(tool, names.input);
  const block = guards.length > 0 ? `{\n${guards.join(";\n")};\nreturn ${call};\n}` : call;
  const readsClaim = assignmentsOf(tool).some(([, it]) => "claim" in it);
  const definition = {
    ...declaration,
    input: new Code(names.inputFields),
    output: new Code(output),
    ...toolRestriction(scope, { tool, declaration }),
    ...toolNeeds(context, file, tool),
    ...(variantFor !== undefined &&
      context.server.roles.length > 0 && { variantFor: new Code(variantFor) }),
    ...(tool.isListed && context.server.discovery === "on_demand" && { isListed: true }),
    ...(api !== undefined && { isUpstream: true }),
    ...((hasHandler || rawSql) && writes && { hasUserCode: true }),
    ...(body.checkIntent !== undefined && { checkIntent: new Code(body.checkIntent) }),
    ...(tool.confirm &&
      question && {
        confirm: new Code(confirmCode(scope, tool, question(), body.questionReads === true)),
      }),
    run: new Code(
      `(${given}, ${body.context ?? (readsClaim ? "{ store, caller }" : "{ store }")}) => ${block}`,
    ),
  };
  file.addConstant({
    name: names.value,
    type: `${file.runtimeType("Tool")}<${context.storeType(file)}>`,
    value: `${file.runtime(tool.many === undefined ? "defineTool" : "defineBulkTool")}(${literal(definition, 1)})`,
    isExported: true,
    doc: `Generated from \`${context.originOf(tool)}\`.`,
  });
  return file;
}

/** Declares the tool's arguments, and the types of its input and of a handler's result. */
async function declareTypes(
  scope: BodyScope,
  { tool, declaration }: ToolSurface,
  body: Body,
): Promise<void> {
  const { file, context } = scope;
  const names = context.symbols.tool(tool);
  const claimed = tool.entity ? [] : tool.claimed;
  if (!body.declaresInput) {
    const members = {
      ...toolArguments(scope, { tool, declaration }),
      ...declaredArguments(file, claimed),
      ...body.arguments,
    };
    const listed = Object.entries(members).filter(
      ([name]) => !body.spreadArguments?.includes(name),
    );
    file.addConstant({
      name: names.inputFields,
      value: defineInputCode(file, Object.fromEntries(listed)),
      isExported: true,
    });
  }
  // A handler's author reads this type, so it is written out unless the entity already has the
  // fields.
  file.addType(
    names.input,
    tool.entity
      ? `${file.runtimeType("InputOf")}<typeof ${names.inputFields}>`
      : await typeOfInput(file, { ...declaration.input, ...fieldsOf(claimed) }),
    "The validated arguments, with defaults filled in.",
  );
  if (traitsOf(tool).hasHandler && !tool.entity && tool.output) {
    file.addType(
      names.result,
      await typeOfFields<SpecField>(file, tool.output, { isPresent: isRequired }),
      "What the handler returns.",
    );
  }
}

function firstParameter(tool: Tool, type: string): string {
  if (tool.many !== undefined) return `items: ${type}[]`;
  return `${tool.arguments.length > 0 || !tool.entity ? "input" : "_"}: ${type}`;
}

/** Returns the function that words the confirmation. `readsStore` says that `question` awaits a read. */
function confirmCode(
  { file, context }: BodyScope,
  tool: Tool,
  question: string,
  readsStore: boolean,
): string {
  const parameter = firstParameter(tool, context.symbols.tool(tool).input);
  const hasInput = tool.arguments.length > 0;
  const [modifier, store] = readsStore ? ["async ", ", { store }"] : ["", ""];
  if (tool.many === undefined)
    return `${modifier}(${hasInput ? parameter : ""}${store}) => ${question}`;
  const ask = `${modifier}(${hasInput ? "input" : ""}) => ${question}`;
  return `(${parameter}${store}) => ${file.runtime("questionForAll")}(items, ${ask})`;
}
