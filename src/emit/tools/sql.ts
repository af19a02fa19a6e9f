import { inputsOf, type SqlTool } from "../../model/tools/tool.js";
import { defineInputCode, declaredArguments } from "../arguments.js";
import type { Context } from "../context.js";
import { fieldsLiteral, withoutDescriptions } from "../fields.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, literal, multilineString } from "../text.js";
import type { Body, BodyScope } from "./body.js";
import { runQuestion } from "./confirmation.js";

export function sqlBody(tool: SqlTool, { file, context }: BodyScope): Body {
  const { output, one, writes, format } = tool;
  const names = context.symbols.tool(tool);
  const statement = file.value(context.path("statements.js"), names.statement);
  file.value(context.path("statements.js"), names.inputFields);
  const shape = output ? (one ? "oneRow" : "allRows") : "changedRows";
  const options = output
    ? [new Code(`${statement}.output`), ...(one || format === "table" ? [] : [format])]
    : [];
  return {
    declaresInput: true,
    output: callWith(file.runtime(shape), options),
    question: () => runQuestion(file, tool),
    call: `store.sql.${writes ? "execute" : "query"}(${statement}, input)`,
  };
}

/** Statements have a file of their own, so that the store can check them when it opens. */
export function statementsFile(context: Context, tools: readonly SqlTool[]): SourceFile {
  const file = context.file("statements.ts");
  for (const tool of tools) {
    const names = context.symbols.tool(tool);
    file.addConstant({
      name: names.inputFields,
      value: defineInputCode(file, declaredArguments(file, inputsOf(tool))),
      isExported: true,
    });
    const [first, ...others] = Object.values(tool.statements);
    const byDialect = Object.entries(tool.statements).flatMap(([dialect, text]) =>
      text === undefined ? [] : [[dialect, multilineString(text)]],
    );
    const statement = {
      name: tool.name,
      sql:
        first !== undefined && others.every((it) => it === first)
          ? multilineString(first)
          : Object.fromEntries(byDialect),
      input: new Code(names.inputFields),
      output: fieldsLiteral(withoutDescriptions(tool.output ?? {})),
      ...(tool.writes && { writes: true }),
    };
    file.addConstant({
      name: names.statement,
      type: file.runtimeType("Statement"),
      value: literal(statement, 1),
      isExported: true,
      doc: `Generated from \`tools.${tool.name}.sql\`.`,
    });
  }
  return file;
}
