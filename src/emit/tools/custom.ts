import type { CustomTool } from "../../model/tools/tool.js";
import { fieldsLiteral, undescribed } from "../fields.js";
import type { Body, BodyScope } from "./body.js";
import { askingToRun } from "./questions.js";

export function customBody(tool: CustomTool, { file, context }: BodyScope): Body {
  const { name, output } = tool;
  const result = context.symbols.tool(tool).result;
  return {
    output: output
      ? `${file.runtime("objectOf")}<${result}>(${fieldsLiteral(undescribed(output)).text})`
      : `${file.runtime("anyResult")}()`,
    question: () => askingToRun(file, tool),
    call: `${file.value(context.path("user-code.js"), "tools")}.${name}(input, context)`,
  };
}
