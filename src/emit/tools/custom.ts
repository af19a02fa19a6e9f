import type { CustomTool } from "../../model/tools/tool.js";
import { fieldsLiteral, undescribed } from "../fields.js";
import { Code } from "../text.js";
import { asking, type Body, type BodyScope } from "./body.js";

export function customBody(tool: CustomTool, { file, context }: BodyScope): Body {
  const { name, output, arguments: given } = tool;
  const result = context.symbols.tool(tool).result;
  return {
    output: output
      ? `${file.runtime("tools/custom", "objectOf")}<${result}>(${fieldsLiteral(undescribed(output)).text})`
      : `${file.runtime("tools/custom", "anyResult")}()`,
    question: () =>
      asking(file, `Run ${name}?`, given.length > 0 ? { given: new Code("input") } : {}),
    call: `${file.value(context.path("user-code.js"), "tools")}.${name}(input, context)`,
  };
}
