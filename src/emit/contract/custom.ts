import type { CustomTool, SqlTool } from "../../model/tools/tool.js";
import { isRequired } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import type { Suite } from "./suite.js";
import { sampleValues } from "./values.js";

/** A handler may act on the world, so one that writes runs only with the spec's own examples. */
export function testAuthored(tool: CustomTool | SqlTool, suite: Suite, canRun: boolean): void {
  const required = tool.arguments.filter(({ field }) => isRequired(field));
  const valid = Object.fromEntries(
    required.map(({ name, field }) => [
      name,
      asArgument(field, sampleValues(field, name)[0] ?? null),
    ]),
  );
  if (canRun && (tool.kind === "sql" || (!tool.writes && tool.examples.length === 0))) {
    suite.testOnEachClient(
      "answers a valid call without an internal error",
      "await server.loadData()",
      suite.expect(suite.ask("codeOf", valid), "not.toBe", '"internal"'),
    );
  }
  if (tool.confirm)
    suite.testOnEachClient(
      "does not run when the person declines",
      suite.expect(suite.ask("declined", valid), "toMatch", "/^forbidden: /"),
    );
  suite.testLimits(tool.arguments, valid);
}
