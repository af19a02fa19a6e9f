import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { databases } from "../support/mysql.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";
import { ownedDatabase, pagedIds } from "../support/unmanaged.js";

const spec = (name, storage) => `
mcpgen: 1
name: ${name}
storage: ${storage}
entities:
  event:
    tools: [search]
    fields:
      day: { type: date?, dateOrder: dmy }
      at: datetime?
      wall: { type: datetime?, zone: false }
      counted: datetime?
      rank: integer?
      price: decimal?
      label: string?
${name === "unmanaged" ? "  line:\n    table: events\n    key: []\n    fields: { id: integer, day: { type: date?, dateOrder: dmy }, at: datetime?, wall: { type: datetime?, zone: false }, counted: datetime?, rank: integer?, price: decimal?, label: string? }".replace("table: events", "table: lines") : ""}
`;

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/a.yaml": spec(
      "unmanaged",
      `{ type: [${databases.join()}], path: old.db, managed: false }`,
    ),
    "specs/b.yaml": spec("managed", `[${databases.join()}]`),
  }).generate();
});

const hour = 3_600_000;
const iso = (ms) => new Date(ms).toISOString();
const bare = (text) => text.replaceAll(/(?<=-)0/g, "");

/** Few enough for ties, and around the ends of months and years and the days that may lack a zero. */
const moments = fc
  .tuple(
    fc.constantFrom(
      "2024-02-27",
      "2025-12-30",
      "2026-01-08",
      "2026-09-29",
      "2026-10-01",
      "2026-10-18",
    ),
    fc.integer({ min: 0, max: 12 }),
  )
  .map(([day, steps]) => Date.parse(day) + steps * 7 * hour);

/** A stored value in SQL and what it means, mostly in the first spelling. */
function cells(values, meaning, spellings, unreadable) {
  const [usual, ...others] = spellings.map((spell) => values.map((it) => [spell(it), meaning(it)]));
  return fc.oneof(
    { weight: 8, arbitrary: usual },
    { weight: 4, arbitrary: others.length > 0 ? fc.oneof(...others) : usual },
    { weight: 3, arbitrary: fc.constantFrom("null", ...unreadable).map((it) => [it, undefined]) },
  );
}

function columnsFor(storage) {
  const onSqlite = (...items) => (storage === "sqlite" ? items : []);
  const garbage = ["''", "'n/a'", "'2026-02-30'", "'2026-10-01 noon'", "'0000-00-00'"];
  const day = (ms) => iso(ms).slice(0, 10);
  const time = (ms) => iso(ms).slice(11, 19);
  const offset = (hours, text) => (ms) => `'${iso(ms + hours * hour).slice(0, 19)}${text}'`;
  const numbers = fc.integer({ min: -3, max: 6 });
  const times = [
    (ms) => `'${day(ms)} ${time(ms)}'`,
    (ms) => `'${iso(ms)}'`,
    (ms) => `'${bare(day(ms))}T${time(ms)}'`,
    (ms) => `'${day(ms)} ${time(ms).slice(0, 5).replace(/^0/, "")}'`,
    (ms) => `'${day(ms).replaceAll("-", "/")} ${time(ms)}'`,
    ...onSqlite((ms) => ms / 1000),
  ];
  return {
    day: cells(
      moments,
      day,
      [
        (ms) => `'${day(ms)}'`,
        (ms) => `'${day(ms).split("-").reverse().join("/")}'`,
        (ms) => `'${bare(day(ms))}'`,
        (ms) => `'${day(ms).replace(/-0(?=\d$)/, "-")}'`,
        (ms) => `' ${day(ms)}'`,
        ...times,
        ...onSqlite((ms) => `cast('${day(ms)}' as blob)`),
      ],
      garbage,
    ),
    at: cells(moments, iso, [...times, offset(14, "+14:00"), offset(-11, "-1100")], garbage),
    wall: cells(moments, (ms) => iso(ms).slice(0, 19), [...times, offset(0, "+09:00")], garbage),
    counted: cells(
      moments,
      iso,
      [(ms) => ms / 1000, (ms) => ms, ...onSqlite((ms) => `'${iso(ms)}'`)],
      ["5", ...onSqlite("'n/a'")],
    ),
    rank: cells(numbers, Number, [String], onSqlite("''", "'n/a'", "2.5")),
    price: cells(
      numbers.map((it) => it / 10),
      Number,
      [String],
      storage === "sqlite" ? ["''", "'free'", "9e999"] : storage === "postgres" ? ["'NaN'"] : [],
    ),
    label: cells(fc.constantFrom("a", "b", "c"), String, [(it) => `'${it}'`], []),
  };
}

/** The ids that a sort and some filters on one field should give. */
function expected(rows, field, sort, filters) {
  const tests = { eq: (a, b) => a === b, gte: (a, b) => a >= b, lt: (a, b) => a < b };
  const [by, sign] = [sort.replace("-", ""), sort.startsWith("-") ? -1 : 1];
  const order = ({ [by]: a }, { [by]: b }) =>
    a === b ? 0 : a === undefined ? 1 : b === undefined ? -1 : a < b ? -sign : sign;
  return rows
    .filter((row) =>
      filters.every(([, it, value]) => row[field] !== undefined && tests[it](row[field], value)),
    )
    .sort((a, b) => order(a, b) || a.id - b.id)
    .map(({ id }) => id);
}

const seed = Number(process.env.SEED ?? 1);

async function expectOrders(records, rows, fields) {
  for (const [at, field] of fields.entries()) {
    const values = rows.map((it) => it[field]).filter((it) => it !== undefined);
    const [low, high] = values.slice(0, 2).sort((a, b) => (a < b ? -1 : 1));
    const range = [
      [field, "gte", low],
      [field, "lt", high],
    ];
    for (const [sort, filters] of [
      [field, []],
      [`-${field}`, []],
      [field, range],
      [`-${field}`, range.slice(0, 1)],
      ["-id", [[field, "eq", values[2]]]],
      [fields.at(at - 1), range.slice(1)],
    ]) {
      const ids = expected(rows, field, sort, filters);
      expect(
        await pagedIds(records, { sort, filters, limit: 7 }),
        `${sort} where ${filters.join(" and ")}`,
      ).toEqual(ids);
      expect((await records.search({ sort, filters, limit: 1 })).total).toBe(ids.length);
    }
  }
}

describe.for(databases)("on %s", (storage) => {
  const columns = columnsFor(storage);
  const fields = Object.keys(columns);
  const drawn = fc.sample(fc.record(columns), { seed, numRuns: storage === "sqlite" ? 120 : 40 });
  const rows = drawn.map((row, at) => ({
    id: at + 1,
    ...Object.fromEntries(fields.map((name) => [name, row[name][1]])),
  }));

  test.for([
    ["events", "primary key"],
    ["lines", ""],
  ])(
    "whatever another program writes into indexed %s after the start, pages go by meaning",
    async ([table, key]) => {
      const [date, text] =
        storage === "sqlite" ? ["date", "text"] : ['text collate "C"', 'text collate "C"'];
      const declared = `day ${date}, at ${text}, wall ${text}, counted bigint, rank integer, price numeric, label text`;
      const other = table === "events" ? "lines" : "events";
      const { options, run } = await ownedDatabase(
        storage,
        `create table ${table} (id integer ${key}, ${declared}); create table ${other} (id integer, ${declared});
       ${fields.map((name) => `create index by_${name} on ${table} (${name});`).join("")}
       insert into ${table} (id, day, at, counted) values (0, '2026-01-01', '2026-01-01 10:00:00', 1772443800)`,
      );
      const { backend } = await open(project, "unmanaged", options);
      const values = drawn.map(
        (row, at) => `(${at + 1}, ${fields.map((it) => row[it][0]).join()})`,
      );
      await run(`delete from ${table}; insert into ${table} values ${values.join()}`);
      await expectOrders(backend.store[table], rows, fields);
    },
  );

  test("pages of a managed table are in order through ties and empty values", async () => {
    const { options } = await ownedDatabase(storage, "select 1");
    const { backend } = await open(project, "managed", options);
    await backend.transaction(async ({ events }) => {
      for (const { id: _, ...row } of rows) await events.create(row);
    });
    await expectOrders(backend.store.events, rows, ["day", "rank", "price"]);
  });
});
