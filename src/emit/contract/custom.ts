import { storageTraits } from "../../engines/storages.js";
import type { Server } from "../../model/model.js";
import type { CustomTool, ReportTool, SqlTool, StandaloneTool } from "../../model/tools/tool.js";
import { isRequired } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import type { Values } from "../../runtime/values/json.js";
import type { Context } from "../context.js";
import { testExamples } from "./examples.js";
import { sampleValues } from "./sample-values.js";
import type { Suite } from "./suite.js";

/** A handler may have side effects, so one that writes runs only with the spec's own examples. */
export function testCustom(tool: CustomTool, suite: Suite, context: Context): void {
  const handler = `${suite.file.value(context.path("user-code.js"), "tools")}.${tool.name}`;
  suite.test("has a handler", suite.expect(handler, "toBeTypeOf", '"function"'));
  testCalls(tool, suite, !tool.writes && tool.examples.length === 0);
}

export function testSql(tool: SqlTool, suite: Suite, { server }: Context): void {
  if (needsDatabaseServer(server)) suite.condition = 'setup.storage !== "memory"';
  // The throwaway database has only the spec's tables and columns, and such SQL may need others.
  testCalls(tool, suite, server.storage.isManaged);
}

export function testReport(tool: ReportTool, suite: Suite): void {
  testCalls(tool, suite, true);
}

/** Without a database server's URL the tests run in memory, where the spec's SQL may be invalid. */
export function needsDatabaseServer({ storage }: Server): boolean {
  return storage.types.every((type) => storageTraits(type).needsServer);
}

/** Returns a sample for each required argument. */
export function validArguments(tool: StandaloneTool): Values {
  const required = tool.arguments.filter(({ field }) => isRequired(field));
  return Object.fromEntries(
    required.map(({ name, field }) => [
      name,
      asArgument(field, sampleValues(field, name)[0] ?? null),
    ]),
  );
}

function testCalls(tool: StandaloneTool, suite: Suite, runsWithSamples: boolean): void {
  const valid = validArguments(tool);
  if (runsWithSamples)
    suite.testOnEachClient(
      "answers a valid call without an internal error",
      "await server.loadData()",
      suite.expect(suite.callCode("codeOf", valid), "not.toBe", '"internal"'),
    );
  if (tool.confirm)
    suite.testOnEachClient(
      "does not run when the user declines",
      suite.expect(suite.callCode("declined", valid), "toMatch", "/^forbidden: /"),
    );
  suite.testLimits(tool.arguments, valid);
  const repeated = runsWithSamples ? undefined : tool.examples.find((it) => "expect" in it);
  testExamples(tool, suite, repeated);
  if (!runsWithSamples && !repeated)
    suite.testOnEachClient(
      "accepts a valid call",
      suite.expect(suite.callCode("dryRun", valid), "toBe", '"allowed"'),
    );
}
