import { isList, traitsOf } from "../../model/tools/kinds.js";
import type { Example, Tool } from "../../model/tools/tool.js";
import { relationsIn } from "../../runtime/tools/child-list.js";
import { literal } from "../text.js";
import type { Suite } from "./suite.js";

/**
 * The `repeated` example runs on each client. It is for a tool that has no other successful call.
 */
export function testExamples(tool: Tool, suite: Suite, repeated?: Example): void {
  for (const [index, example] of tool.examples.entries()) {
    const title = `matches example ${index + 1}`;
    if ("error" in example) {
      suite.test(
        title,
        "await server.loadData()",
        suite.expectFailure(example.input, example.error),
      );
      continue;
    }
    const call = suite.callCode(isList(tool) ? "page" : "call", example.input);
    const hasChildren = relationsIn(traitsOf(tool).itemFields()).length > 0;
    const matchingPart = suite.file.runtime("matchingPart", "testing");
    suite[example === repeated ? "testOnEachClient" : "test"](
      title,
      "await server.loadData()",
      `const result = ${hasChildren ? `${suite.file.runtime("withNestedItems", "testing")}(${call})` : call}`,
      `const expected = ${literal(example.expect)}`,
      suite.expect(`${matchingPart}(result, expected)`, "toEqual", "expected"),
    );
  }
}
