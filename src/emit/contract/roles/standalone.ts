import type { Server } from "../../../model/model.js";
import type { HttpTool, ReportTool, SqlTool, StandaloneTool } from "../../../model/tools/tool.js";
import { stringLiteral } from "../../text.js";
import { claimStatements } from "../claims.js";
import { needsDatabaseServer, validArguments } from "../custom.js";
import { sampleExchange } from "../http.js";
import type { Suite } from "../suite.js";

/** A handler decides for itself what it does for a role, so the call stops just before it runs. */
export function testCustomAsRole(tool: StandaloneTool, suite: Suite, isAllowed: boolean): void {
  const outcome = isAllowed ? "allowed" : "forbidden";
  suite.test(
    `is ${outcome}`,
    suite.expect(suite.callCode("dryRun", validArguments(tool)), "toBe", stringLiteral(outcome)),
  );
}

/** Access rules do not filter SQL, so a call has the same outcome with and without a role. */
export function testSqlAsRole(
  tool: SqlTool,
  suite: Suite,
  isAllowed: boolean,
  server: Server,
): void {
  if (!isAllowed || !server.storage.isManaged || needsDatabaseServer(server))
    return testCustomAsRole(tool, suite, isAllowed);
  const call = suite.callCode("codeOf", validArguments(tool));
  suite.test(
    "runs its SQL",
    `const code = ${call}`,
    "await server.startOver()",
    ...claimStatements(tool),
    suite.expect("code", "toBe", call),
  );
}

export function testReportAsRole(tool: ReportTool, suite: Suite, isAllowed: boolean): void {
  if (!isAllowed) return testCustomAsRole(tool, suite, isAllowed);
  const code = `String(${suite.callCode("codeOf", validArguments(tool))})`;
  suite.test("runs its query", suite.expect(code, "not.toMatch", "/forbidden|internal/"));
}

export function testHttpAsRole(
  tool: HttpTool,
  suite: Suite,
  isAllowed: boolean,
  server: Server,
): void {
  const { args, successStatements } = sampleExchange(tool, suite, server);
  if (isAllowed) return suite.test("sends the request", ...successStatements);
  suite.test(
    "is forbidden",
    suite.expectFailure(args, "forbidden"),
    suite.expect("server.upstream.requests", "toEqual", "[]"),
  );
}
