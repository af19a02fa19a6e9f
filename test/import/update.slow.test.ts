import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { sourceOf } from "../fixtures/database/sources.js";
import { databases } from "../support/mysql.js";
import { cli, run, temporaryFolder } from "../support/project.js";

const shop = `
  create table customers (
    id integer primary key, name text not null, fax text, email text, credit_limit integer, notes text
  );
  create table orders (
    id integer primary key, customer_id integer not null,
    status text not null, coupon text, total integer not null,
    foreign key (customer_id) references customers (id)
  );
  create table shipments (id integer primary key, carrier text not null, tracking text);
  create table drafts (id integer primary key, body text);
  create table audit (id integer primary key, line text);
  insert into customers values (1, 'Ada', null, 'ada at home', 500, 'Prefers mornings');
  insert into orders values (1, 1, 'open', null, 30);
  insert into shipments values (1, 'Post', 'X1');`;

const migration = `
  alter table customers rename column name to full_name;
  alter table customers rename column notes to remarks;
  alter table customers drop column fax;
  alter table customers add column phone text;
  alter table customers add column api_token text;
  alter table orders drop column coupon;
  alter table orders add column gift_note text;
  alter table shipments rename to deliveries;
  drop table drafts;
  create table refunds (
    id integer primary key, order_id integer not null, reason text,
    foreign key (order_id) references orders (id)
  );`;

test.for(databases)("%s: an update keeps the edits and follows the database", async (type) => {
  const source = await sourceOf(type, shop);
  const { project, location, schema } = source;
  const file = "specs/s.yaml";
  const mcpgen = (...args) =>
    run(process.execPath, [cli, ...args], {
      cwd: project.root,
      env: type === "sqlite" ? {} : { DATABASE_URL: location },
    });
  const options = ["--name", "s", "--tools", "both", ...(schema ? ["--schema", schema] : [])];
  expect(await mcpgen("import", location, ...options)).toMatchObject({ status: 0 });

  const edits = [
    "    description: Someone who has ordered.\n",
    "      # Ask finance before you show more.\n",
    "  open_orders: { search: order, where: { status: open }, returns: [id, customer.name] } # For support\n",
  ];
  project.replace(file, "  customer:\n", `$&${edits[0]}`);
  project.replace(file, /      credit_limit: .*\n/, edits[1]);
  project.replace(file, /  audit:\n(?: {4}.*\n)+\n/, "");
  project.write({ [file]: `${project.read(file)}\n${edits[2]}` });
  await project.generate();
  expect(await mcpgen("check", "--database")).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("database-"),
  });

  await source.run(migration);
  const drift = (await mcpgen("check", "--database")).stderr;
  expect(drift).toContain("`customers.phone` is not in the spec");
  expect(drift).toContain("the table `refunds` is new");
  expect(drift).not.toMatch(/`customers\.credit_limit`|table `audit`/);

  const updated = await mcpgen("import", location, "--update");
  expect(updated).toMatchObject({ status: 0, stderr: "" });
  expect(updated.stdout).toContain("-      name: string\n");
  expect(updated.stdout).toContain("+      name: { type: string, column: full_name }\n");
  const text = project.read(file);
  for (const edit of edits) expect(text).toContain(edit);
  const { entities } = parse(text);
  expect(Object.keys(entities).sort()).toEqual(["customer", "order", "refund", "shipment"]);
  expect(entities.customer.fields).toEqual({
    id: expect.anything(),
    name: { type: "string", column: "full_name" },
    email: "string?",
    notes: { type: "string?", column: "remarks" },
    phone: "string?",
    api_token: { type: "string?", hidden: true },
  });
  expect(Object.keys(entities.order.fields).join()).toBe("id,customer_id,status,total,gift_note");
  expect(entities.order.relations).toEqual({ refunds: "refund.order_id" });
  expect(entities.shipment.table).toBe("deliveries");

  const server = await source.serve();
  expect(await server.call("get_customer", { customer_id: 1 })).toEqual({
    id: 1,
    name: "Ada",
    email: "ada at home",
    notes: "Prefers mornings",
  });
  expect(await server.call("get_shipment", { shipment_id: 1 })).toMatchObject({
    carrier: "Post",
  });
  expect(await mcpgen("check", "--database")).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("database-"),
  });

  const before = project.snapshot("specs");
  expect(await mcpgen("import", location, "--update")).toMatchObject({
    status: 0,
    output: "specs/s.yaml needs no change.\n",
  });
  expect(project.snapshot("specs")).toEqual(before);
  expect(before["specs/s.yaml.imported"]).not.toContain(location);
});

test("a source that cannot be read, or a dry run, leaves the spec as it is", async () => {
  const source = await sourceOf("postgres", shop);
  const { project, location, schema } = source;
  await project.mcpgen("import", location, "--name", "s", "--schema", schema);
  const before = project.snapshot("specs");
  await source.run(migration);
  const dry = await project.mcpgen("import", location, "--update", "--dry-run", "--format", "json");
  expect(JSON.parse(dry.stdout)).toMatchObject({
    ok: true,
    written: [],
    diff: expect.stringContaining("+  refund:"),
  });

  const stopped = `postgres://app:hunter2@/shop?host=${encodeURIComponent(project.root)}`;
  project.write({ "broken.json": "{" });
  for (const given of [stopped, "absent.db", "broken.json"]) {
    const { status, output } = await project.mcpgen("import", given, "--update", "--name", "s");
    expect({ given, status }).toEqual({ given, status: 2 });
    expect(output).not.toMatch(/hunter2|a bug/);
  }
  expect(project.snapshot("specs")).toEqual(before);
});

test("--add, given once or several times, brings back what the user removed", async () => {
  const { project, location } = await sourceOf("sqlite", shop);
  await project.mcpgen("import", location, "--name", "s");
  project.replace("specs/s.yaml", "      fax: string?\n", "");
  project.replace("specs/s.yaml", "      coupon: string?\n", "");
  project.replace("specs/s.yaml", "      tracking: string?\n", "");
  const update = (...flags) => project.mcpgen("import", location, "--update", ...flags);
  const entities = () => parse(project.read("specs/s.yaml")).entities;

  expect(await update("--add", "customers.fax")).toMatchObject({ status: 0 });
  expect(entities().customer.fields).toHaveProperty("fax");
  expect(entities().order.fields).not.toHaveProperty("coupon");

  expect(await update("--add", "orders.*", "--add", "shipments.*")).toMatchObject({ status: 0 });
  expect(entities().order.fields).toHaveProperty("coupon");
  expect(entities().shipment.fields).toHaveProperty("tracking");
});

test("a project from init --from follows its own copy of a data file, and never overwrites it", async () => {
  const cwd = temporaryFolder();
  const app = join(cwd, "app");
  const mcpgen = (where, ...args) => run(process.execPath, [cli, ...args], { cwd: where });
  writeFileSync(join(cwd, "books.csv"), "isbn,title\n0001,Emma\n");
  const started = await mcpgen(cwd, "init", "app", "--no-install", "--from", "books.csv");
  expect(started.stdout).toContain("wrote specs/books.yaml.imported");

  const longer = "isbn,title,year\n0001,Emma,1815\n";
  writeFileSync(join(cwd, "books.csv"), longer);
  expect(await mcpgen(app, "import", "../books.csv", "--update")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("serves specs/data/books.csv, which differs from ../books.csv"),
  });
  writeFileSync(join(app, "specs/data/books.csv"), longer);
  const { stdout } = await mcpgen(app, "import", "../books.csv", "--update");
  expect(stdout.match(/^[+-] .*/gm)).toEqual(["+      year: integer"]);
});
