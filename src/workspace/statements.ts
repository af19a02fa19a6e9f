import { enginesOf } from "../engines/storages.js";
import type { Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import { fieldsOf, inputsOf } from "../model/tools/tool.js";
import { layoutOf } from "../runtime/schema/layout.js";
import { joinList } from "../runtime/text/wording.js";
import type { Problems } from "../spec/problems.js";

/** Prepares each SQL tool against the spec's tables, on the engines that need no server for that. */
export function checkSqlTools(
  { tools, entities, storage }: Server,
  root: string,
  problems: Problems,
): void {
  const sqlTools = toolsOfKind(tools, "sql");
  if (sqlTools.length === 0 || !storage.isManaged) return;
  const tables = entities.map(({ table }) => layoutOf(table));
  for (const engine of enginesOf(storage.types)) {
    if (!engine.openStatementChecker) continue;
    const checker = engine.openStatementChecker(tables, root);
    if (!checker) {
      problems.add({
        code: "missing-package",
        message: `SQL tools are not checked until ${joinList(engine.packages, "and")} is installed`,
      });
      continue;
    }
    for (const tool of sqlTools) {
      const { statements: texts, output = {}, writes, place } = tool;
      const input = fieldsOf(inputsOf(tool));
      const problem = checker.check({ sql: texts[engine.name] ?? "", input, output, writes });
      if (problem)
        problems.report("invalid-sql", place.at("sql", engine.name), problem.message, problem.hint);
    }
    checker.close();
  }
}
