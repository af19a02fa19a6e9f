import { expect, test } from "vitest";
import { compile, withFields } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

// SQLite holds decimals as text, so a `sql` tool there must be refused or else be right.

const fields = "name: { type: string, unique: true }\nrate: decimal?\nnights: integer?";

function specWith(statement, more = "") {
  const input = statement.includes(":max") ? "input: { max: decimal }, " : "";
  const rest = statement.startsWith("select") ? "output: { name: string }" : "writes: true";
  const tool = `{ description: Finds some, sql: "${statement}", ${input}${rest} }`;
  return withFields(fields, `    indexes: [[rate]]\ntools:\n  find: ${tool}\n${more}`);
}

test.for([
  "select name from items where rate <= :max order by rate",
  "select name from items where rate <= 150",
  "select name from items where rate = :max",
  "select name from items where :max between 0 and rate",
  "select name from items where rate in (99, 100)",
  "select name from items where coalesce(rate, 0) > 5",
  "select name from items order by rate desc limit 1",
  "select name from (select name, rate as r from items order by 2 limit 1)",
  "select name from items where cast(rate as real) = (select max(rate) from items)",
  "select name from items group by name having sum(rate) > :max",
  "select name from items where nights * 2 > :max",
  "select a.name from items a join items b on a.rate < b.rate",
  "select min(name) as name from items group by rate",
  "select name from (select name, rank() over (order by rate) as n from items) where n = 1",
  "delete from items where rate > :max",
])("%s is refused, with a pointer to report", async (statement) => {
  expect((await compile(specWith(statement))).findings).toEqual([
    expect.stringMatching(/invalid-sql: .*decimals.*as text; make it a `report`/),
  ]);
  expect((await compile(specWith(statement, "storage: postgres"))).findings).toEqual([]);
});

test.for([
  "update items set rate = :max where name = 'a'",
  "insert into items (name, rate) values ('a', :max) on conflict (name) do update set rate = excluded.rate",
  "select name from items where rate is not null order by name",
  "select coalesce(rate, '0') as name from items",
  "select name from items where nights <= :max",
  "select name from items group by name having sum(rate) > cast(:max as real)",
])("%s compares no decimal as text, and is accepted", async (statement) => {
  expect((await compile(specWith(statement))).findings).toEqual([]);
});

test("both ways that the refusal names give the right rows", async () => {
  const cast =
    "select name from items where cast(rate as real) <= :max order by cast(rate as real)";
  const report = `  exact: { description: Lists cheap ones, input: { max: decimal }, report: "select name from items where rate <= :max order by rate" }`;
  const project = await new Project({ "specs/s.yaml": specWith(cast, report) }).generate();
  const server = await serve(project, "s");
  for (const rate of ["1200", "100", "99"]) await server.store.items.create({ name: rate, rate });
  for (const tool of ["find", "exact"])
    expect((await server.call(tool, { max: "150" })).rows).toEqual([["99"], ["100"]]);
});
