import { afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { anonymousCall } from "../../src/runtime/access/context.js";
import { startListener } from "../../src/runtime/node/http/server.js";
import { issuer } from "../support/issuer.js";
import { blocks } from "../support/manual.js";
import { hasPostgresPrograms, startCluster, startPooler } from "../support/postgres-cluster.js";
import { runSql } from "../support/postgres.js";
import { Project, run } from "../support/project.js";
import { connect, launchOf, open } from "../support/server.js";

const audience = "https://stores.example.com/mcp";
const specOf = (name, table) => `mcpgen: 1
name: ${name}
${blocks("docs/login.md", "yaml")[1]}auth:
  jwt: { issuer: { env: ISSUER }, audience: ${audience} }
entities:
  product:
    table: ${table}
    tools: crud
    fields: { id: { type: integer, auto: increment }, name: string, store_id: integer }
tools:
  query: { explore: all }
  count_raw:
    description: Counts the products
    sql: select count(*)::integer as total from ${table}
    output: { total: integer }
    one: true
resources:
  product: { uri: "product://{product_id}", entity: product }
`;

describe.runIf(hasPostgresPrograms)("PostgreSQL's own policies", () => {
  let project, cluster, pooled;
  const as = (url, user) => url.replace("postgres@", `${user}@`);
  const opened = (name, database) => open(project, name, { storage: "postgres", database });

  beforeAll(async () => {
    cluster = await startCluster();
    await runSql(
      cluster.url,
      `create role mcp; create role web login; create role app login in role mcp; create role keeper login;
       create table products (id serial primary key, name text not null, store_id integer not null);
       insert into products (name, store_id) select 'In ' || n % 16, n % 16 from generate_series(0, 47) as n;
       alter table products owner to keeper;
       ${blocks("docs/login.md", "sql")[0]}
       create view shelf as select * from products;
       grant all on products, products_id_seq, shelf to app`,
    );
    pooled = as((await startPooler(cluster, 2)).url, "app");
    project = await new Project({
      "specs/stores.yaml": specOf("stores", "products"),
      "specs/shelves.yaml": specOf("shelves", "shelf"),
    }).generate();
  });
  afterEach(() => vi.unstubAllEnvs());

  async function deployed() {
    const tokens = await issuer(audience);
    vi.stubEnv("ISSUER", tokens.url);
    const { service, backend } = await opened("stores", pooled);
    const { url, close } = await startListener(service, { port: 0 });
    onTestFinished(close);
    const callerOf = async (store) =>
      connect("2.x", {
        url,
        headers: { authorization: `Bearer ${await tokens.sign({ sub: `of ${store}`, store })}` },
      });
    return { callerOf, backend };
  }

  test("32 callers at once through PgBouncer each get exactly their rows", async () => {
    const { callerOf, backend } = await deployed();
    // Every second caller has no claim, and so follows one who has on the same session.
    const stores = Array.from({ length: 32 }, (_, at) => (at % 2 ? undefined : at / 2));
    async function check(store) {
      const caller = await callerOf(store);
      const ids = store === undefined ? [] : [1, 17, 33].map((id) => id + store);
      for (let round = 0; round < 5; round++) {
        expect((await caller.all("search_products")).map(({ id }) => id)).toEqual(ids);
        const { rows } = await caller.call("query", { sql: "select id from product order by id" });
        expect(rows.flat()).toEqual(ids);
        expect(await caller.call("count_raw")).toEqual({ total: ids.length });
        for (const product_id of ids.slice(0, 1))
          await caller.call("update_product", { product_id, name: `Round ${round}` });
        const other = { product_id: (((store ?? 0) + 1) % 16) + 1, name: "Taken" };
        expect(await caller.failure("update_product", other)).toMatch(/^not_found/);
      }
    }
    await Promise.all(stores.map(check));
    expect((await backend.store.products.search()).items).toEqual([]);
    const left = "select coalesce(current_setting('app.store_id', true), '') from pg_sleep(0.2)";
    expect(await Promise.all([1, 2].map(() => runSql(pooled, left)))).toEqual([[[""]], [[""]]]);
  });

  test("the manual's policies leave another program its rows", async () => {
    await runSql(cluster.url, "grant select on products to web");
    const count = "select count(*)::integer from products";
    expect(await runSql(as(cluster.url, "web"), count)).toEqual([[48]]);
  });

  test("subscribers with different claims do not share a read", async () => {
    const { callerOf } = await deployed();
    const callers = [await callerOf(0), await callerOf(1)];
    for (const caller of callers)
      for (const id of [1, 2]) await caller.subscribe(`product://${id}`);
    for (const [at, caller] of callers.entries())
      await caller.call("update_product", { product_id: at + 1, name: "Heard" });
    expect([await callers[0].updates(1), await callers[1].updates(1)]).toEqual([
      ["product://1"],
      ["product://2"],
    ]);
  });

  test("a policy whose function is declared immutable gives no caller another's row", async () => {
    await runSql(cluster.url, "create database cached");
    const url = cluster.url.replace(/\/postgres(?=\?|$)/, "/cached");
    await runSql(
      url,
      `create table products (id serial primary key, name text not null, store_id integer not null);
       insert into products (name, store_id) select 'In ' || n, n from generate_series(1, 5000) as n;
       analyze products;
       create function my_store() returns text language sql immutable
         as $$ select current_setting('app.store_id', true) $$;
       alter table products enable row level security;
       create policy own on products using (store_id::text = my_store());
       grant all on products to app`,
    );
    const { backend } = await opened("stores", as(url, "app"));
    const get = (store, id) =>
      backend.storeFor({ ...anonymousCall, caller: { claims: { store } } }).products.get({ id });
    // PostgreSQL keeps the plan of a prepared statement after five runs.
    for (let count = 0; count < 10; count++) await get(1, 1);
    await expect(get(2, 1)).rejects.toMatchObject({ code: "not_found" });
    expect(await get(2, 2)).toEqual({ id: 2, name: "In 2", store_id: 2 });
  });

  test("a claim stays text, and a write outside the policy is refused", async () => {
    const { callerOf } = await deployed();
    const sly = await callerOf("0', true), set_config('app.store_id', '1");
    expect(await sly.failure("search_products")).not.toContain("In ");
    for (const unstorable of ["1\0", "1\ud800"])
      expect(await (await callerOf(unstorable)).all("search_products")).toEqual([]);
    const outside = { name: "New", store_id: 2 };
    expect(await (await callerOf(1)).failure("create_product", outside)).toMatch(/^forbidden/);
  });

  test("a user or a view that the policies do not bind stops the start", async () => {
    const refusal = "row-level security does not apply to this database user";
    await expect(opened("stores", cluster.url)).rejects.toThrow(refusal);
    await expect(opened("stores", as(cluster.url, "keeper"))).rejects.toThrow(refusal);
    await expect(opened("shelves", pooled)).rejects.toThrow("Every caller would see all of shelf");
    await runSql(
      cluster.url,
      "alter table products force row level security; alter view shelf set (security_invoker)",
    );
    await opened("stores", as(cluster.url, "keeper"));
    await opened("shelves", pooled);
  });

  test("the owner can migrate and copy, but not while a policy hides rows from them", async () => {
    const managed = await new Project({
      "specs/desk.yaml": `mcpgen: 1
name: desk
storage: { type: [postgres, sqlite], schema: desk, session: { app.user: { claim: sub } } }
entities:
  memo: { tools: crud, fields: { state: { enum: [open, shut] } } }
`,
    }).generate();
    const command = (...words) =>
      run(process.execPath, launchOf(managed, "desk", words).args, {
        env: { DATABASE_URL: as(cluster.url, "keeper") },
      });
    const alter = (change) => runSql(cluster.url, `alter table desk.memos ${change}`);
    await runSql(cluster.url, "create schema desk authorization keeper");
    expect(await command("migrate")).toMatchObject({ status: 0 });
    await runSql(cluster.url, "insert into desk.memos (state) values ('shut')");
    await alter("enable row level security, force row level security");
    const copy = ["copy", "postgres", "--storage", "sqlite"];
    expect((await command(...copy)).stderr).toContain("may hide records of memos");
    managed.replace("specs/desk.yaml", "shut]", "closed], renamedValues: { shut: closed }");
    await managed.generate();
    expect((await command("migrate")).stderr).toContain("row-level security");
    await alter("no force row level security");
    expect(await command("migrate")).toMatchObject({ status: 0 });
    expect(await runSql(cluster.url, "select state from desk.memos")).toEqual([["closed"]]);
    expect((await command(...copy)).stdout).toBe("Copied 1 record.\n");
  });
});
