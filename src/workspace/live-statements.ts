import { CannotRun, type Diagnostic } from "../diagnostics/diagnostic.js";
import type { Server } from "../model/model.js";
import { fieldsOf } from "../model/tools/tool.js";
import { messageOf, StartError } from "../runtime/common/errors.js";
import type { Connection } from "../runtime/query/database.js";
import { checkStatements } from "../runtime/store/raw-sql.js";
import { Problems } from "../spec/problems.js";

/** Has the database at `location` prepare each SQL tool, as a server does at its start. Nothing is run. */
export async function checkLiveStatements(
  server: Server,
  type: "sqlite" | "postgres",
  location: string,
): Promise<readonly Diagnostic[]> {
  const tools = server.tools.filter((tool) => tool.kind === "sql");
  if (tools.length === 0) return [];
  const connection = await openers[type](server, location);
  const problems = new Problems();
  try {
    for (const { name, texts, arguments: input, output = {}, writes, place } of tools) {
      const statement = { name, sql: texts[type] ?? "", input: fieldsOf(input), output, writes };
      await checkStatements(connection, [statement]).catch((error: unknown) => {
        if (!(error instanceof StartError)) throw error;
        const message = error.message.replace(/^The/, "the").replace(/\.$/, "");
        problems.report("database-drift", place.at("sql", type), message);
      });
    }
  } finally {
    await connection.close();
  }
  return problems.diagnostics;
}

/** Each loads only its own driver. */
const openers = {
  async sqlite(_: Server, path: string): Promise<Connection> {
    const { SqliteConnection } = await import("../runtime/engines/sqlite/connection.js");
    return new SqliteConnection(path, { readonly: true });
  },
  async postgres({ storage: { schema }, limits }: Server, url: string): Promise<Connection> {
    const { PostgresConnection } = await import("../runtime/engines/postgres/connection.js");
    const { timeoutMs } = limits;
    const connection = new PostgresConnection(url, {
      timeoutMs,
      schema,
      isReadOnly: true,
      isUnmanaged: true,
    });
    await connection.start().catch(async (error: unknown) => {
      await connection.close();
      throw new CannotRun(`the database cannot be opened: ${messageOf(error)}`);
    });
    return connection;
  },
};
