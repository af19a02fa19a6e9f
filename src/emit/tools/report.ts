import { readsOf } from "../../model/tools/report.js";
import { inputsOf, type ReportTool } from "../../model/tools/tool.js";
import { declaredArguments, defineInputCode } from "../arguments.js";
import type { Context } from "../context.js";
import { fieldsLiteral, withoutDescriptions } from "../fields.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, literal, stringLiteral } from "../text.js";
import { type Body, type BodyScope, namedTables } from "./body.js";

export function reportBody(tool: ReportTool, scope: BodyScope): Body {
  const { file, context } = scope;
  const { output, one, format, reads, timeZone } = tool;
  const { statement: report, inputFields, compiled } = context.symbols.tool(tool);
  file.addConstant({
    name: inputFields,
    value: defineInputCode(file, declaredArguments(file, inputsOf(tool))),
    isExported: true,
  });
  const entities = reads.map(({ entity }) => entity);
  const definition = {
    tables: entities.length > 0 ? namedTables(entities, scope) : {},
    reads: entities.length > 0 ? new Code(literal(readsOf(tool), 1)) : {},
    input: new Code(inputFields),
    timeZone,
    compiled: new Code(file.value(context.path("compiled-reports.js"), compiled)),
  };
  file.addConstant({
    name: report,
    value: `new ${file.runtime("BoundReport")}(${literal(definition, 1)})`,
    doc: tool.text.trim(),
  });
  const fields = fieldsLiteral(withoutDescriptions(output));
  return {
    declaresInput: true,
    variantFor: `(roles) => ${report}.variantFor(roles)`,
    output: one
      ? callWith(file.runtime("oneRow"), [fields])
      : callWith(file.runtime("allRows"), [fields, ...(format === "table" ? [] : [format])]),
    call: `store.sql.select(${report}, input)`,
  };
}

/** Bound queries are not for people to read, so each takes one line of a file of their own. */
export function compiledReportsFile(context: Context, tools: readonly ReportTool[]): SourceFile {
  const file = context.file("compiled-reports.ts");
  for (const tool of tools)
    file.addConstant({
      name: context.symbols.tool(tool).compiled,
      value: stringLiteral(JSON.stringify(tool.query)),
      isExported: true,
      doc: `Compiled from \`tools.${tool.name}.report\`. Review the SQL there.`,
    });
  return file;
}
