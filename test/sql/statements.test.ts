import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { freshDatabase, freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { runDirectly, unordered } from "./support/direct.js";
import { selectOn } from "./support/select.js";
import { fillShop, shopSpec, shopSql } from "./support/shop.js";
import { statements } from "./support/statements.js";

let client;
let openStore;

beforeAll(async () => {
  const project = await new Project({ "specs/s.yaml": shopSpec }).generate();
  ({ openStore } = await import(project.path("generated/s/index.ts")));
  client = new pg.Client(await freshDatabase());
  await client.connect();
  await client.query(shopSql());
});

afterAll(() => client.end());

describe.for(["sqlite", "postgres"])("on %s", (storage) => {
  let backend;

  beforeAll(async () => {
    backend = await openStore(await freshStore(storage));
    await fillShop(backend.store);
    return () => backend.close();
  });

  test.for(statements)("%s gives PostgreSQL's columns and rows", async (text) => {
    for (const timeZone of ["UTC", "Europe/Oslo"]) {
      await client.query(`set timezone = '${timeZone}'`);
      const { names, rows, alike } = await runDirectly(client, text);
      const ours = await selectOn(backend, { timeZone })(text);
      const arranged = /order by [^()]*$/.test(text) ? (it) => it : unordered;
      expect(arranged(alike(ours.rows))).toEqual(arranged(rows));
      expect(ours.columns.map((it) => it.name)).toEqual(names);
    }
  });
});
