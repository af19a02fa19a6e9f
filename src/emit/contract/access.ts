import type { Server } from "../../model/model.js";
import type { Tool } from "../../model/tools/tool.js";
import { toolsOfRole } from "../../model/views.js";
import type { SourceFile } from "../source-file.js";
import { literal, stringLiteral } from "../text.js";
import { claimStatements } from "./claims.js";
import { standaloneToolTests } from "./kinds.js";
import { Suite } from "./suite.js";

/** Tests a role's tool list, and its calls of the `callable` tools that belong to no entity. */
export function accessSuite(
  file: SourceFile,
  role: string,
  server: Server,
  callable: readonly Tool[],
): Suite {
  const suite = new Suite(file, `role ${role}`);
  suite.beforeEach(`server.actAs(${stringLiteral(role)})`);
  const surface = `${file.runtime("committedSurface", "testing")}(surface, ${stringLiteral(role)})`;
  suite.testOnEachClient(
    "matches surface.json",
    suite.expect("await server.surface()", "toEqual", surface),
  );

  const own = toolsOfRole(role, server).map(({ name }) => name);
  const row = Object.fromEntries(
    server.tools.map(({ name }) => [name, own.includes(name) ? "allowed" : "forbidden"]),
  );
  const permissions = file.runtime("permissions", "testing");
  suite.test(
    "may use these tools, and no others",
    `const row = ${literal(row, 1)}`,
    suite.expect(`await ${permissions}(server, Object.keys(row))`, "toEqual", "row"),
  );

  for (const tool of callable) {
    if (tool.entity) continue;
    const calls = new Suite(file, tool.name, suite);
    for (const statement of claimStatements(tool)) calls.declare(statement);
    standaloneToolTests(tool.kind).testAsRole(tool, calls, own.includes(tool.name), server);
  }
  return suite;
}
