import { isList } from "../../model/tools/kinds.js";
import type { Tool } from "../../model/tools/tool.js";
import { literal } from "../text.js";
import type { Suite } from "./suite.js";

export function testExamples(tool: Tool, suite: Suite): void {
  // Only its examples may run a handler, so the first that succeeds is tried on each client.
  const repeated = tool.kind === "custom" && tool.examples.find((it) => "expect" in it);
  for (const [index, example] of tool.examples.entries()) {
    const title = `holds for example ${index + 1}`;
    if ("error" in example) {
      suite.test(title, "await server.loadData()", suite.fails(example.input, example.error));
      continue;
    }
    const partLike = suite.file.runtime("partLike", "testing");
    suite[example === repeated ? "testOnEachClient" : "test"](
      title,
      "await server.loadData()",
      `const result = ${suite.ask(isList(tool) ? "page" : "call", example.input)}`,
      `const expected = ${literal(example.expect)}`,
      suite.expect(`${partLike}(result, expected)`, "toEqual", "expected"),
    );
  }
}
