import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSamples } from "../../src/emit/contract/samples.js";
import { resolveServer } from "../../src/model/server.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { surfaceOf } from "../../src/surface/surface.js";
import { Disk } from "../../src/workspace/disk.js";
import { sourceOf } from "../fixtures/database/sources.js";

const tableNames = ["items", "Item", "item_items", "order", "2024 sales", "Заказы", "t".repeat(70)];
const columnNames =
  `id,ID ,item_id,item,order_id,count,sum_price,price,min_price,query,item_query,clear,at,at_from,
  created_at,token,rowid,constructor,__proto__,,%,Я,я,a"b,is_new,${"c".repeat(70)}`.split(",");
const types =
  `integer,int,text,varchar(1),varchar(0),real,decimal(4, 1),date,datetime,boolean,blob,json,`.split(
    /,(?! )/,
  );
const extras = [
  "",
  "",
  "",
  "not null",
  "unique",
  "not null unique",
  "default 1",
  "default 'x'",
  "default ''",
];
const rarer = [
  "not null default current_timestamp",
  "default (1 + 1)",
  "check (@ in ('a', ''))",
  "as (7)",
];
const values = [
  "null",
  "0",
  "1",
  "2.5",
  "'a'",
  "''",
  "' 1'",
  "'007'",
  "'2024-03-01'",
  "'yes'",
  "x'ff'",
  "1e300",
];
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

const column = fc.record({
  name: fc.constantFrom(...columnNames),
  type: fc.constantFrom(...types),
  extra: fc.constantFrom(...extras, ...rarer),
  target: fc.option(fc.nat(), { freq: 2 }),
  rule: fc.constantFrom("no action", "cascade", "set null", "set default"),
  stored: fc.array(fc.constantFrom(...values), { minLength: 2, maxLength: 2 }),
});
const table = fc.record({
  name: fc.constantFrom(...tableNames),
  columns: fc.uniqueArray(column, { minLength: 1, maxLength: 7, selector: ({ name }) => name }),
  keyLength: fc.constantFrom(0, 1, 1, 1, 2),
  rows: fc.nat(2),
});

/** Those statements for the tables that SQLite accepts. */
function scriptOf(tables) {
  const statements = tables.flatMap(({ name, columns, keyLength, rows }) => {
    const parts = columns.map((it) => {
      const target = it.target === null ? undefined : tables[it.target % tables.length];
      const reference = target ? `references ${quoted(target.name)} on delete ${it.rule}` : "";
      return `${quoted(it.name)} ${it.type} ${it.extra.replace("@", quoted(it.name))} ${reference}`;
    });
    const key = columns.slice(0, keyLength).map((it) => quoted(it.name));
    const given = columns.filter(({ extra }) => !extra.startsWith("as"));
    return [
      `create table ${quoted(name)} (${parts.join()}${key.length > 0 ? `, primary key (${key.join()})` : ""})`,
      ...[0, 1]
        .slice(0, rows)
        .map(
          (row) =>
            `insert into ${quoted(name)} values (${given.map((it) => it.stored[row]).join()})`,
        ),
    ];
  });
  const trial = new Sqlite(":memory:").exec("pragma foreign_keys = off");
  const accepted = statements.filter((statement) => {
    try {
      return trial.exec(statement);
    } catch {
      return false;
    }
  });
  trial.close();
  return ["create table plain (id integer primary key)", ...accepted].join(";\n");
}

test("any schema gives a spec that compiles and differs from it in nothing", async () => {
  const schemas = fc.uniqueArray(table, {
    minLength: 1,
    maxLength: 4,
    selector: ({ name }) => name,
  });
  await fc.assert(
    fc.asyncProperty(schemas.map(scriptOf), fc.boolean(), async (sql, write) => {
      const source = await sourceOf("sqlite", sql);
      const { yaml } = await source.import({ write });
      const [problems, disk] = [new Problems(), new Disk()];
      const spec = loadSpec(source.project.path("specs/s.yaml"), disk, problems);
      const server = spec && resolveServer(spec, disk, problems);
      if (server) surfaceOf(server, problems);
      for (const entity of server?.entities ?? []) hasSamples(entity.table.fields, problems);
      expect(problems.diagnostics.map(({ message }) => `${message}\n${yaml}`)).toEqual([]);
      expect((await source.differences()).map((it) => `${it}\n${yaml}`)).toEqual([]);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.SPECS ?? 60) },
  );
});
