import { basename } from "node:path";
import Sqlite from "better-sqlite3";
import { createQueryId, PostgresQueryCompiler, SqliteQueryCompiler } from "kysely";
import pg from "pg";
import { vi } from "vitest";
import { PostgresConnection } from "../../src/runtime/engines/postgres/connection.js";
import { SqliteConnection } from "../../src/runtime/engines/sqlite/connection.js";
import { addFunctions } from "../../src/runtime/engines/sqlite/functions.js";

/** How many rows and index entries the database visits for the reads that `call` makes. */
export async function rowsVisited(options, call) {
  const { storage } = options;
  const spy = vi.spyOn(
    (storage === "sqlite" ? SqliteConnection : PostgresConnection).prototype,
    "query",
  );
  const result = await call();
  const compiler = storage === "sqlite" ? new SqliteQueryCompiler() : new PostgresQueryCompiler();
  const statements = spy.mock.calls.map(([it]) =>
    compiler.compileQuery(it.toOperationNode(), createQueryId()),
  );
  spy.mockRestore();
  if (statements.length === 0) throw new Error("The call read nothing");
  return {
    result,
    visited: await (storage === "sqlite" ? inSqlite : inPostgres)(options, statements),
  };
}

/** A function that is not deterministic runs for each row that a loop reaches. */
function inSqlite({ database, scratch }, statements) {
  const connection = new Sqlite(database ?? `${scratch}/store.db`).defaultSafeIntegers();
  let visited = 0;
  addFunctions(connection);
  connection.function("visit", () => ++visited);
  for (const { sql, parameters } of statements)
    connection.prepare(sql.replaceAll(/\bwhere\b/g, "where visit() and")).all(parameters);
  connection.close();
  return visited;
}

async function inPostgres({ database, scratch }, statements) {
  const visitedBy = (node) =>
    (node["Node Type"].endsWith("Scan")
      ? (node["Actual Rows"] + (node["Rows Removed by Filter"] ?? 0)) * node["Actual Loops"]
      : 0) + (node.Plans ?? []).reduce((sum, it) => sum + visitedBy(it), 0);
  const client = new pg.Client(database);
  await client.connect();
  try {
    await client.query(`begin; set local search_path = "${basename(scratch)}"`);
    let visited = 0;
    for (const { sql, parameters } of statements) {
      const { rows } = await client.query(`explain (analyze, format json) ${sql}`, parameters);
      visited += visitedBy(rows[0]["QUERY PLAN"][0].Plan);
    }
    await client.query("rollback");
    return visited;
  } finally {
    await client.end();
  }
}
