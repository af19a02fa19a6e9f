import type { Engine } from "../database/engine.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { EngineName } from "../engines/index.js";
import type { Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import { fieldsOf, inputsOf } from "../model/tools/tool.js";
import { StartError } from "../runtime/common/errors.js";
import { checkStatements } from "../runtime/store/raw-sql.js";
import { Problems } from "../spec/problems.js";

/** Has the database at `location` prepare each SQL tool, as a server does at its start. Nothing is run. */
export async function checkLiveStatements(
  server: Server,
  engine: Engine<EngineName>,
  location: string,
): Promise<readonly Diagnostic[]> {
  const tools = toolsOfKind(server.tools, "sql");
  if (tools.length === 0) return [];
  const connection = await engine.connectReadOnly(location, {
    schema: server.storage.schema,
    timeoutMs: server.limits.timeoutMs,
  });
  const problems = new Problems();
  try {
    for (const tool of tools) {
      const { name, statements: texts, output = {}, writes, place } = tool;
      const statement = {
        name,
        sql: texts[engine.name] ?? "",
        input: fieldsOf(inputsOf(tool)),
        output,
        writes,
      };
      await checkStatements(connection, [statement]).catch((error: unknown) => {
        if (!(error instanceof StartError)) throw error;
        const message = error.message.replace(/^The/, "the").replace(/\.$/, "");
        problems.report("database-drift", place.at("sql", engine.name), message);
      });
    }
  } finally {
    await connection.close();
  }
  return problems.diagnostics;
}
