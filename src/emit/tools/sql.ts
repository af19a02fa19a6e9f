import { fieldsOf, type SqlTool } from "../../model/tools/tool.js";
import type { Context } from "../context.js";
import { fieldsLiteral, undescribed } from "../fields.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, literal, multiline } from "../text.js";
import type { Body, BodyScope } from "./body.js";
import { askingToRun } from "./questions.js";

export function sqlBody(tool: SqlTool, { file, context }: BodyScope): Body {
  const { output, one, writes, format } = tool;
  const statement = file.value(context.path("statements.js"), context.symbols.tool(tool).statement);
  const shape = output ? (one ? "oneRow" : "allRows") : "changedRows";
  const options = output
    ? [new Code(`${statement}.output`), ...(one || format === "table" ? [] : [format])]
    : [];
  return {
    output: callWith(file.runtime(shape), options),
    question: () => askingToRun(file, tool),
    call: `store.sql.${writes ? "execute" : "query"}(${statement}, input)`,
  };
}

/** Apart from their tools, so that the store can check them when it opens. */
export function statementsFile(context: Context, tools: readonly SqlTool[]): SourceFile {
  const file = context.file("statements.ts");
  for (const tool of tools) {
    const { sqlite, postgres } = tool.texts;
    const byDialect = Object.entries(tool.texts).flatMap(([dialect, text]) =>
      text === undefined ? [] : [[dialect, multiline(text)]],
    );
    const statement = {
      name: tool.name,
      sql:
        sqlite !== undefined && sqlite === postgres
          ? multiline(sqlite)
          : Object.fromEntries(byDialect),
      input: fieldsLiteral(undescribed(fieldsOf(tool.arguments))),
      output: fieldsLiteral(undescribed(tool.output ?? {})),
      ...(tool.writes && { writes: true }),
    };
    file.addConstant({
      name: context.symbols.tool(tool).statement,
      type: file.runtimeType("Statement"),
      value: literal(statement, 1),
      isExported: true,
    });
  }
  return file;
}
