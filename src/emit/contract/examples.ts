import { isList } from "../../model/tools/kinds.js";
import type { Tool } from "../../model/tools/tool.js";
import { literal } from "../text.js";
import type { Suite } from "./suite.js";

export function testExamples(tool: Tool, suite: Suite): void {
  for (const [index, example] of tool.examples.entries()) {
    const title = `holds for example ${index + 1}`;
    if ("error" in example) {
      suite.test(title, "await server.loadData()", suite.fails(example.input, example.error));
      continue;
    }
    const partLike = suite.file.runtime("partLike", "testing");
    suite.test(
      title,
      "await server.loadData()",
      `const result = ${suite.ask(isList(tool) ? "page" : "call", example.input)}`,
      `const expected = ${literal(example.expect)}`,
      suite.expect(`${partLike}(result, expected)`, "toEqual", "expected"),
    );
  }
}
