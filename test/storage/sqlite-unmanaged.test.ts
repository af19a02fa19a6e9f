import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { SqliteDriver } from "../../src/runtime/engines/sqlite/driver.js";
import { affinityOf, normalized } from "../../src/runtime/engines/sqlite/normalize.js";
import { unmanagedSqlite } from "../../src/runtime/engines/sqlite/unmanaged.js";
import { coerce } from "../../src/runtime/unmanaged/coerce.js";
import { temporaryFolder } from "../support/project.js";

test("a write to another program's WAL database is synced at its commit", async () => {
  const folder = temporaryFolder();
  new Sqlite(join(folder, "app.db")).exec("pragma journal_mode = wal; create table t (a)").close();
  const connection = await unmanagedSqlite("app.db", { writes: true }).open([], folder, {});
  const full = 2n;
  expect(await connection.transaction((it) => it.query(sql`pragma synchronous`))).toEqual([[full]]);
  await connection.close();
});

const stored = fc.oneof(
  fc.double({ noNaN: true }),
  fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
  fc
    .tuple(fc.bigInt({ min: -(10n ** 16n), max: 10n ** 16n }), fc.nat(16), fc.nat(9))
    .map(([digits, cut, places]) => Number(`${digits / 10n ** BigInt(cut)}e-${places}`)),
  fc.constantFrom(-0, 0.1 + 0.2, "12", "1.50", "12 apples", "", Buffer.from([255])),
);

test.for([
  ...[0, 2, 8, 12].flatMap((scale) =>
    ["numeric", "real", "text", "blob"].map((type) => ({
      field: { type: "decimal", scale },
      type,
    })),
  ),
  { field: { type: "bigint" }, type: "integer" },
])("SQL reads a stored value as JavaScript does: $field in a $type column", ({ field, type }) => {
  const driver = new SqliteDriver();
  driver.script(`create table t (a ${type})`);
  for (const value of fc.sample(stored, { seed: 1, numRuns: 2000 }))
    driver.query(sql`insert into t values (${value})`);
  const rows = driver.query(sql`select a, ${normalized(field, affinityOf(type), sql`a`)} from t`);
  expect(rows.map(([value, read]) => [value, read === null ? undefined : String(read)])).toEqual(
    rows.map(([value]) => [value, coerce(field, value)]),
  );
});
