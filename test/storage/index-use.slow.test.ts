import Sqlite from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { freshStore, inPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";
import { rowsVisited } from "../support/work.js";

const size = 60_000;
/** A sixtieth of the table, which is three days and some pages. */
const few = 1000;
/** A first page counts up to 10,001 matches. */
const counted = 10_001;

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/a.yaml": `
mcpgen: 1
name: unmanaged
storage: { type: [sqlite, postgres], path: old.db, managed: false }
entities:
  event:
    fields:
      { day: date, at: datetime, seconds: datetime, stamp: datetime, price: decimal, weight: number, due: date?, rank: integer?, label: string? }
`,
    "specs/b.yaml": `
mcpgen: 1
name: managed
storage: [sqlite, postgres]
entities:
  event:
    tools: [search]
    fields: { due: date?, rank: integer?, level: integer }
`,
  }).generate();
});

/** An optional value has runs of 6,000 ties and 24,000 nulls, all spread through the table. */
function seeding(storage, names) {
  const seconds = "946684800 + id * 864";
  const text = (time, format) =>
    storage === "sqlite"
      ? `substr(datetime(${time}, 'unixepoch'), 1, ${format.length > 10 ? 19 : 10})`
      : `to_char(to_timestamp(${time}) at time zone 'UTC', '${format}')`;
  const optional = (value) => `case when id % 10 < 6 then ${value} end`;
  const due = text("946684800 + id % 10 * 86400", "YYYY-MM-DD");
  const at = text(seconds, "YYYY-MM-DD HH24:MI:SS");
  const values = {
    day: text(seconds, "YYYY-MM-DD"),
    at,
    seconds,
    stamp: storage === "sqlite" ? `replace(${at}, ' ', 'T') || '.000Z'` : `${at}::timestamp`,
    price: "id / 100.0",
    weight: "id / 100.0",
    due: optional(storage === "sqlite" ? due : `${due}::date`),
    rank: optional("id % 10"),
    level: "id % 10",
    label: optional("'L' || (id % 10)"),
  };
  return `with recursive n (id) as (select 1 union all select id + 1 from n where id < ${size})
    insert into events (id, ${names}) select id, ${names.map((it) => values[it])} from n`;
}

async function expectCheapPages(options, events, sorts, filters = []) {
  for (const sort of sorts.flatMap((it) => [it, `-${it}`])) {
    const query = { sort, filters, select: ["id"] };
    const { items, cursorAfter } = await events.search({ ...query, limit: size });
    expect(items.length).toBeGreaterThan(55_020);
    // Page 2, the end of a run of ties, the middle of one, the first nulls, and far into those.
    for (const depth of [20, 17_990, 21_000, 35_990, 55_000]) {
      const { result, visited } = await rowsVisited(options, () =>
        events.search({ ...query, limit: 20, cursor: cursorAfter(depth) }),
      );
      expect(result.items).toEqual(items.slice(depth, depth + 20));
      expect.soft(visited, `${sort} after ${depth}`).toBeLessThan(few);
    }
  }
}

describe.for(["sqlite", "postgres"])("on %s", (storage) => {
  const names = ["day", "at", "seconds", "stamp", "price", "weight", "due", "rank", "label"];
  async function served() {
    const text = storage === "sqlite" ? "text" : 'text collate "C"';
    const owner = await ownedDatabase(
      storage,
      `create table events (
         id integer primary key, day ${text}, at ${text}, seconds integer, stamp timestamp,
         price numeric, weight double precision, due date, rank integer, label text);
       ${seeding(storage, names)};
       ${names.map((name) => `create index by_${name} on events (${name});`).join("")}
       ${storage === "postgres" ? "analyze events" : ""}`,
    );
    return {
      owner,
      records: (await open(project, "unmanaged", owner.options)).backend.store.events,
    };
  }
  const between = (name, low, high) => [
    [name, "gte", low],
    [name, "lte", high],
  ];
  const hundreds = [
    between("day", "2001-02-03", "2001-02-03"),
    ...["at", "seconds", "stamp"].map((it) =>
      between(it, "2001-02-03T00:00:00Z", "2001-02-03T23:59:59Z"),
    ),
    between("price", "399", "399.99"),
    between("weight", 399, 399.99),
  ];

  test("a page of an unmanaged table costs the same at any depth", async () => {
    const { owner, records } = await served();
    await expectCheapPages(owner.options, records, [
      "id",
      "day",
      "at",
      "price",
      "due",
      "rank",
      "label",
    ]);
    await expectCheapPages(
      owner.options,
      records,
      ["day"],
      between("day", "2000-01-02", "2002-01-01"),
    );
    await expectCheapPages(owner.options, records, ["weight"], between("weight", 1, 1000));
  });

  test("an index serves filters and sorts, also once another program has written odd values", async () => {
    const { owner, records } = await served();
    const check = async (total, hint) => {
      for (const filters of hundreds) {
        const [[name]] = filters;
        const filtered = await rowsVisited(owner.options, () =>
          records.search({ filters, limit: 20 }),
        );
        expect(filtered.result.total, `by ${name}`).toBe(total);
        expect(filtered.result.hint, `by ${name}`).toEqual(name === "stamp" ? undefined : hint);
        expect.soft(filtered.visited, name).toBeLessThan(2 * few);
        for (const sort of [name, `-${name}`]) {
          const { visited } = await rowsVisited(owner.options, () =>
            records.search({ sort, limit: 20 }),
          );
          expect.soft(visited, sort).toBeLessThan(2 * counted + few);
        }
      }
    };
    await check(100, undefined);
    const since = await rowsVisited(owner.options, () =>
      records.search({ filters: [["day", "gte", "2001-08-22"]], limit: 20 }),
    );
    expect([since.result.total, since.visited < few]).toEqual([101, true]);
    const nan = storage === "sqlite" ? "'n/a'" : "'NaN'";
    await owner.run(`insert into events (id, day, at, seconds, stamp, price, weight) values
      (-1, '2001/2/3', '2001-02-04T08:00:00+09:00', 981200000, '2001-02-03 12:00', 399.5, 399.5),
      (-2, 'soon', '2001-02-30 10:00:00', 7, null, ${nan}, ${nan})`);
    await check(101, expect.stringContaining("unreadable"));
  });

  test("a page of a managed table costs the same at any depth", async () => {
    const options = await freshStore(storage);
    const { backend } = await open(project, "managed", options);
    const rows = seeding(storage, ["due", "rank", "level"]);
    if (storage === "postgres") await inPostgres(options, `${rows}; analyze events`);
    else new Sqlite(`${options.scratch}/store.db`).exec(rows).close();
    await expectCheapPages(options, backend.store.events, ["due", "rank", "level"]);
  });
});
