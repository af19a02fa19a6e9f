import { describe, expect, test } from "vitest";
import { head } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";
import { Random } from "./support/random.js";

// An index on a converted column is used in roundabout ways, which must give what a scan gives.

const spec = `${head}storage: { type: sqlite, managed: false, path: old.db }
entities:
  event:
    fields: { day: date, at: datetime?, local: { type: datetime?, zone: false }, price: decimal?, size: integer?, kind: integer }
    access: { boss: all, clerk: { where: { kind: { ne: 0 } } } }
tools:
  query: { explore: all }
`;

const random = new Random(1);
const dayOf = (count) => new Date(Date.UTC(2026, 0, 1 + count)).toISOString().slice(0, 10);

/** Mostly of one form, with some in others. */
const rows = random.several(600, (id) => {
  const day = dayOf(random.below(90));
  const time = `${String(random.below(24)).padStart(2, "0")}:30:00`;
  const mostly = (usual, ...odd) => (id > 50 && random.isOneIn(12) ? random.pick(odd) : usual);
  const times = [`${day}T${time}.250Z`, `${day}T${time}+09:00`, day.replaceAll("-", "/"), null];
  return [
    id,
    mostly(day, day.replaceAll("-", "/"), day.replace(/-0/g, "-")),
    mostly(`${day} ${time}`, ...times),
    mostly(`${day}T${time}`, `${day} ${time}.5`, null),
    mostly(random.below(4000) / 4, "n/a", null),
    mostly(random.below(50), "n/a", 2.5, null),
    random.below(40),
  ];
});

const table = `create table events (id integer primary key, day date not null, at datetime, local datetime, price numeric, size integer, kind integer not null);
  insert into events values ${rows.map((row) => `(${row.map((it) => (typeof it === "string" ? `'${it}'` : String(it))).join()})`).join()};`;
const columns = ["day", "at", "local", "price", "size"];
const indexes = columns.map((it) => `create index by_${it} on events (${it});`).join("");

const statements = [
  ...columns.flatMap((it) => [
    `select min(${it}), max(${it}) from events`,
    `select id from events where ${it} = (select max(${it}) from events) order by id`,
    ...["", "desc nulls last"].flatMap((order) => [
      `select id, ${it} from events where ${it} is not null order by ${it} ${order}, id limit 5 offset 3`,
      `select id from events where ${it} is not null and kind % 13 = 1 order by ${it} ${order}, id limit 4`,
      `select id, rank() over (order by kind) from events where ${it} is not null order by ${it} ${order}, id limit 3`,
    ]),
  ]),
  "select id from events order by at desc, id limit 30",
  "select id from events order by day desc, id",
  "select id from events where day < '2026-02-10' order by day desc, id limit 12",
  "select id from events where kind = 99 order by day desc limit 1",
  "select a.id, b.id from events a left join events b on b.id = a.kind order by b.day desc, a.id limit 9",
  "select count(*), sum(id) from events where day = '2026-03-05'",
  "select count(*), sum(id) from events where day in ('2026-01-09', '2026-03-01')",
  "select count(*), sum(id) from events where day > '2026-01-09' and day < '2026-03-02'",
  "select count(*), sum(id) from events where day between '2026-02-01' and '2026-01-01'",
  "select count(*), sum(id) from events where at >= '2026-02-01' and at < '2026-03-01'",
];

describe("on unmanaged SQLite", async () => {
  const project = await new Project({ "specs/s.yaml": spec }).generate();

  test.for(["boss", "clerk"])("a %s gets the same rows with indexes and without", async (role) => {
    const answers = [];
    for (const schema of [table, table + indexes]) {
      const { options } = await ownedDatabase("sqlite", schema);
      const server = await serve(project, "s", { ...options, role });
      const own = {};
      for (const sql of statements) own[sql] = (await server.call("query", { sql })).rows;
      answers.push(own);
    }
    expect(answers[1]).toEqual(answers[0]);
    expect(Object.values(answers[0]).filter((it) => it.length === 0)).toHaveLength(1);
  });
});
