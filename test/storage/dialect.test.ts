import { createQueryId, MysqlQueryCompiler, sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { openInMemory } from "../../src/runtime/engines/sqlite/storage.js";
import { createBackend } from "../../src/runtime/store/open.js";
import { TransactionScope } from "../../src/runtime/store/transaction.js";

const table = {
  entity: "item",
  name: "items",
  key: ["id"],
  fields: {
    id: { type: "integer", auto: "increment" },
    name: { type: "string" },
    rank: { type: "integer", optional: true },
  },
};

/** As much of MySQL's syntax as SQLite also understands. */
const likeMysql = {
  Compiler: MysqlQueryCompiler,
  sortTerm({ column, descending, nulls }) {
    const term = sql`${column} ${sql.raw(descending ? "desc" : "asc")}`;
    return nulls ? sql`${column} is ${sql.raw(nulls === "last" ? "" : "not")} null, ${term}` : term;
  },
  asText: (value) => sql`cast(${value} as char)`,
  rowLimit: (bound) => bound,
  returning: undefined,
};

test("the store works on a dialect with other quotes and casts, and without `returning`", async () => {
  const connection = await openInMemory([table], false);
  onTestFinished(() => connection.close());
  connection.dialect = { ...connection.dialect, ...likeMysql };
  const spies = [vi.spyOn(connection, "query"), vi.spyOn(TransactionScope.prototype, "query")];
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  const definition = { tables: [table], store: (records) => ({ items: records(table) }) };
  const { items } = createBackend(connection, definition, { hasHooks: false }).store;

  expect(await items.create({ name: "apple" })).toEqual({ id: 1, name: "apple" });
  expect(await items.create({ name: "pear", rank: 2 })).toEqual({ id: 2, name: "pear", rank: 2 });
  await items.create({ name: "plum", rank: 3 });
  expect(await items.update({ id: 3 }, { rank: 1 })).toEqual({ id: 3, name: "plum", rank: 1 });
  const first = await items.search({ sort: "rank", limit: 2 });
  const rest = await items.search({ sort: "rank", limit: 2, cursor: first.nextCursor });
  expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual([3, 2, 1]);
  expect((await items.search({ filters: [["name", "eq", "aple"]] })).hint).toContain("apple");
  expect(await items.distinct("name", { prefix: "p" })).toEqual(["pear", "plum"]);
  const groups = await items.aggregate({ groupBy: ["rank"] });
  expect(groups.items.map(({ rank }) => rank)).toEqual([1, 2, undefined]);
  expect(await items.delete({ id: 1 })).toEqual({ id: 1, name: "apple" });

  const texts = spies
    .flatMap((spy) => spy.mock.calls)
    .map(
      ([it]) => new MysqlQueryCompiler().compileQuery(it.toOperationNode(), createQueryId()).sql,
    );
  expect(texts).toContainEqual(expect.stringContaining("insert into `items`"));
  expect(texts).toContainEqual(expect.stringContaining("order by `items`.`rank` is"));
  expect(texts.filter((it) => /"|returning|nulls (first|last)|as (text|bigint)/.test(it))).toEqual(
    [],
  );
});
