import { isDeepStrictEqual } from "node:util";
import { type ByKind, dispatch } from "../model/tools/tool.js";
import { outputSchema } from "../runtime/tools/view.js";
import type { Field } from "../runtime/values/field.js";
import { objectSchema } from "../runtime/values/json-schema.js";
import type { ToolSurface } from "../surface/surface.js";
import type { Context } from "./context.js";
import { fieldsLiteral } from "./fields.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal } from "./text.js";
import type { Body, BodyScope } from "./tools/body.js";
import { createBody } from "./tools/create.js";
import { deleteBody } from "./tools/delete.js";
import { getBody } from "./tools/get.js";
import { searchBody } from "./tools/search.js";
import { updateBody } from "./tools/update.js";
import { typeOfFields, typeOfSchema } from "./types.js";

const bodies: ByKind<[BodyScope], Body> = {
  get: getBody,
  search: searchBody,
  create: createBody,
  update: updateBody,
  delete: deleteBody,
};

export async function toolFile(
  context: Context,
  { tool, declaration }: ToolSurface,
): Promise<SourceFile> {
  const names = context.symbols.tool(tool);
  const entity = context.symbols.entity(tool.entity);
  const file = context.file(`tools/${names.file}.ts`);
  const table = file.value(context.entityModule(tool.entity), entity.table);
  const {
    output,
    guards = [],
    call,
  } = dispatch(bodies, tool, { file, table, records: `store.${entity.repository}` });

  const hasInput = tool.arguments.length > 0;
  const isPresent = (field: Field) => !field.optional || field.default !== undefined;
  const inputType = hasInput
    ? await typeOfFields<Field>(file, declaration.input, { isPresent })
    : "Record<string, never>";
  file.addType(names.input, inputType, "The arguments, checked and with their defaults filled in.");
  file.addType(
    names.output,
    await outputType(context, file, { tool, declaration }),
    "The result, as a client gets it.",
  );

  const block = guards.length > 0 ? `{\n${guards.join(";\n")};\nreturn ${call};\n}` : call;
  const store = file.type(context.path("store.js"), "Store");
  const definition = {
    ...declaration,
    input: fieldsLiteral(declaration.input),
    output: new Code(output),
    run: new Code(`(${hasInput ? "input" : "_"}: ${names.input}, { store }) => ${block}`),
  };
  file.addConstant({
    name: names.value,
    type: `${file.runtimeType("tools/tool", "Tool")}<${store}>`,
    value: `${file.runtime("tools/tool", "defineTool")}(${literal(definition, 1)})`,
    isExported: true,
  });
  return file;
}

/** A result that is the whole record says so, and then stays as it is when a field is added. */
async function outputType(
  context: Context,
  file: SourceFile,
  { tool, declaration }: ToolSurface,
): Promise<string> {
  const { schema } = declaration.output;
  const whole = outputSchema(tool.entity.table.fields);
  const row = () =>
    file.type(context.entityModule(tool.entity), context.symbols.entity(tool.entity).row);
  if (isDeepStrictEqual(schema, whole)) return row();
  return isDeepStrictEqual(schema, objectSchema({ deleted: whole }, ["deleted"]))
    ? `{ deleted: ${row()} }`
    : typeOfSchema(file, schema);
}
