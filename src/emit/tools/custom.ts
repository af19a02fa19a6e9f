import type { CustomTool } from "../../model/tools/tool.js";
import { fieldsLiteral, withoutDescriptions } from "../fields.js";
import type { Body, BodyScope } from "./body.js";
import { runQuestion } from "./confirmation.js";

export function customBody(tool: CustomTool, { file, context }: BodyScope): Body {
  const { name, output } = tool;
  const { result, outputFields } = context.symbols.tool(tool);
  if (output) {
    const fields = fieldsLiteral(withoutDescriptions(output)).text;
    file.addConstant({ name: outputFields, value: `${file.runtime("defineFields")}(${fields})` });
  }
  return {
    output: output
      ? `${file.runtime("objectOf")}<${result}, typeof ${outputFields}>(${outputFields})`
      : `${file.runtime("anyResult")}()`,
    context: "context",
    question: () => runQuestion(file, tool),
    call: `${file.value(context.path("user-code.js"), "tools")}.${name}(input, context)`,
  };
}
