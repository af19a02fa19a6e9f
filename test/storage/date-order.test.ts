import { basename } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { dateOrderOf } from "../../src/database/catalog/values.js";
import { importDatabase } from "../../src/import/database/database.js";
import { importInto } from "../support/import.js";
import { databases, mysqlUrlOf } from "../support/mysql.js";
import { freshDatabase, freshStore, inPostgres, realPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serve } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

test.for(databases)("on %s, the import records the order of day and month", async (storage) => {
  const { options, run, query } = await ownedDatabase(
    storage,
    `create table sales (id integer primary key, sold text, shipped text, amount integer);
     insert into sales values (1, '13/03/2026', '3-14-2026 9:30 PM', 10)`,
  );
  const project = new Project({});
  const { yaml } = await importInto(
    project,
    importDatabase,
    storage === "mysql"
      ? mysqlUrlOf(encodeURIComponent(basename(options.scratch)))
      : options.database,
    {
      write: true,
      schema: storage === "postgres" ? basename(options.scratch) : undefined,
    },
  );
  expect(parse(yaml).entities.sale.fields).toMatchObject({
    sold: { type: "date?", dateOrder: "dmy" },
    shipped: { type: "datetime?", dateOrder: "mdy" },
  });
  const server = await serve(await project.generate(), "s", options);
  await run("insert into sales values (2, '05/04/2026', '4-5-2026 12:10 AM', 5)");
  const april = { sold_from: "2026-04-01", sold_to: "2026-04-30" };
  expect(
    await server.all("search_sales", { ...april, shipped_from: "2026-04-05T00:10:00Z" }),
  ).toEqual([{ id: 2, sold: "2026-04-05", shipped: "2026-04-05T00:10:00Z", amount: 5 }]);
  expect(await server.call("aggregate_sales", { ...april, metrics: ["sum_amount"] })).toEqual({
    columns: ["sum_amount"],
    rows: [[5]],
    total: 1,
  });
  const changes = { sold: "2026-01-02", shipped: "2026-01-02T15:00:00Z" };
  expect(await server.call("update_sale", { sale_id: 1, ...changes })).toMatchObject(changes);
  expect(await query("select sold, shipped from sales where id = 1")).toEqual([
    ["02/01/2026", "1-2-2026 15:00:00"],
  ]);
});

test.for([
  [["05/04/2026", "13/03/2026 09:30"], "dmy"],
  [["03.13.2026"], "mdy"],
  [["05/04/2026"], undefined],
  [["13/03/2026", "03/13/2026"], undefined],
  [["13.03.2026", "05/04/2026"], undefined],
])("%j shows the order %s", ([values, order]) => {
  expect(dateOrderOf(values).dateOrder).toBe(order);
});

describe("filters read a time as results show it", () => {
  let project;
  beforeAll(async () => {
    project = await new Project({
      "specs/s.yaml": `
mcpgen: 1
name: s
storage: { type: [${databases.join()}], path: old.db, managed: false }
entities:
  entry:
    tools: crud
    fields: { plain: date?, dmy: { type: date?, dateOrder: dmy }, mdy: { type: date?, dateOrder: mdy } }
  moment:
    tools: crud
    fields:
      day: date
      instant: datetime
      wall: { type: datetime, zone: false }
      written: datetime
      counted: date
      label: string
      instants: { type: datetime, list: true }
`,
    }).generate();
  });
  const entries = "create table entries (id integer primary key, plain text, dmy text, mdy text);";
  const moments = `create table moments (
    id integer primary key, day timestamptz, instant timestamp, wall timestamptz, written text, counted bigint,
    label timestamptz, instants timestamptz[]);`;

  test.for(databases)("on %s, in each order", async (storage) => {
    const readings = [
      ["05/04/2026", undefined, "2026-04-05", "2026-05-04"],
      ["5.4.2026", "2026-04-05", "2026-04-05", "2026-05-04"],
      ["25-04-2026", "2026-04-25", "2026-04-25", "2026-04-25"],
      ["4/26/2026", "2026-04-26", "2026-04-26", "2026-04-26"],
      ["04.27.2026", "2026-04-27", "2026-04-27", "2026-04-27"],
      ["06/6/2026 1:05 pm", "2026-06-06", "2026-06-06", "2026-06-06"],
      ["31/04/2026", undefined, undefined, undefined],
    ];
    const rows = readings.map(([it], id) => `(${id}, '${it}', '${it}', '${it}')`);
    const { options } = await ownedDatabase(
      storage,
      `${entries} ${moments.replace("[]", "")} insert into entries values ${rows.join()}`.replace(
        "instants timestamptz",
        "instants json",
      ),
    );
    const { store } = (await open(project, "s", options)).backend;
    for (const [id, [stored, ...meanings]] of readings.entries()) {
      for (const [at, name] of ["plain", "dmy", "mdy"].entries()) {
        expect((await store.entries.get({ id }))[name]).toBe(meanings[at] ?? stored);
        const { items } = await store.entries.aggregate({
          where: [["id", "eq", id]],
          groupBy: [name],
        });
        expect(items[0][name], `${stored} as ${name}`).toBe(meanings[at]);
      }
    }
  });

  test.skipIf(!realPostgres)(
    "on PostgreSQL, whatever the database's zone and date style",
    async () => {
      const options = { ...(await freshStore("postgres")), database: await freshDatabase() };
      const name = /\/(\w+)(?:\?|$)/.exec(options.database)[1];
      await inPostgres(
        options,
        `alter database ${name} set timezone = 'America/Los_Angeles'; alter database ${name} set datestyle = 'SQL, DMY';
       ${entries} ${moments} create index on moments (day); create index on moments (instant); create index on moments (wall);
       insert into moments values (1, '2026-03-02 01:00Z', '2026-03-02 01:00', '2026-03-02 01:00Z', '2026-03-02 01:00',
         1772413200, '2026-03-02 01:00Z', '{2026-03-02 01:00Z}')`,
      );
      const { store } = (await open(project, "s", options)).backend;
      const [day, instant] = ["2026-03-02", "2026-03-02T01:00:00Z"];
      const moment = {
        day,
        instant,
        wall: "2026-03-02T01:00:00",
        written: instant,
        counted: day,
        label: "2026-03-02 01:00:00+00",
        instants: [instant],
      };
      expect(await store.moments.get({ id: 1 })).toEqual({ id: 1, ...moment });
      const changes = { ...moment, day: "2026-03-03", wall: "2026-03-03T23:00:00" };
      expect(await store.moments.update({ id: 1 }, changes)).toEqual({ id: 1, ...changes });
      for (const [path, value] of Object.entries(changes)) {
        const filters = [path === "instants" ? [path, "contains", instant] : [path, "eq", value]];
        const sort = path === "instants" ? "id" : path;
        expect((await store.moments.search({ filters, sort })).total, `by ${path}`).toBe(1);
      }
    },
  );
});
