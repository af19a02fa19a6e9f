import { readdirSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { inMysql, mysqlIfAny, withMysql } from "../support/mysql.js";
import { freshStore, inPostgres, realPostgres } from "../support/postgres.js";
import { fixture, Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

// Hotels with rooms and bookings, and products with orders, under every kind of rule.

export const innSpec = withMysql(fixture("test/fixtures/inn/inn.yaml"));

export const databases = ["sqlite", ...(realPostgres ? ["postgres"] : []), ...mysqlIfAny];

export const storages = [
  ...databases,
  ...databases.map((it) => `unmanaged ${it}`),
  "memory",
  "file",
];

const plurals = ["hotels", "rooms", "bookings", "products", "orders", "lines"];

function tablesFor(type) {
  const [id, bytes] = type === "sqlite" ? ["integer", "blob"] : ["serial", "bytea"];
  const key = `id ${id} primary key${type === "sqlite" ? " autoincrement" : ""}`;
  return `
    create table hotels (${key}, code text not null, name text not null, latitude float,
      version int not null, deleted_at timestamptz);
    create table rooms (${key}, hotel_id int not null, beds int not null, deleted_at timestamptz);
    create table bookings (${key}, room_id int not null, owner text not null, people int not null,
      check_in date not null, check_out date not null, status text not null, deleted_at timestamptz);
    create table products (sku text primary key, stock int not null, price numeric(9, 2) not null,
      cost numeric(9, 2), photo ${bytes});
    create table orders (${key}, owner text not null);
    create table lines (${key}, order_id int not null, sku text not null, quantity int not null,
      unit_price numeric(9, 2) not null);`;
}

function filesFor(storage, spec) {
  const [kind, type] = storage.split(" ");
  if (kind !== "unmanaged" && kind !== "file") return { "specs/s.yaml": spec };
  const plain = spec.replaceAll(", idempotent: true", "").replace("    idempotent: true\n", "");
  const path = type === "sqlite" ? ", path: old.db" : "";
  const declared = type ? `{ type: ${type}, managed: false${path} }` : "file";
  const stored = plain.replace(/^storage: .*/m, `storage: ${declared}`);
  if (type) return { "specs/s.yaml": stored };
  const withFiles = plurals.reduce(
    (text, it) => text.replace(`\n  ${it.slice(0, -1)}:\n`, `$&    data: ${it}.json\n`),
    stored,
  );
  return {
    "specs/s.yaml": withFiles,
    ...Object.fromEntries(plurals.map((it) => [`specs/${it}.json`, "[]\n"])),
  };
}

/** Generates the spec for one of the `storages`, and returns a function that opens it empty. */
export async function innOn(storage, { change = (spec) => spec, files = {} } = {}) {
  const project = await new Project({ ...filesFor(storage, change(innSpec)), ...files }).generate();
  const type = storage.split(" ").at(-1);
  const openEmpty = async () => {
    const owner = type === storage ? undefined : await ownedDatabase(type, tablesFor(type));
    const options = owner?.options ?? (await freshStore(type));
    const opened = await open(project, "s", options);
    const as = (role, sub = role) => serveOpened(opened, { role, claims: { sub } });
    return { ...opened, options, store: opened.backend.store, as };
  };
  return Object.assign(openEmpty, { project });
}

/** Runs SQL as another program would. */
export async function asOutsider(options, text) {
  if (options.storage === "postgres") return inPostgres(options, text);
  if (options.storage === "mysql") return inMysql(options, text);
  const file = readdirSync(options.scratch).find((it) => it.endsWith(".db"));
  const database = new Sqlite(`${options.scratch}/${file}`);
  try {
    const statement = database.prepare(text);
    return statement.reader ? statement.all() : void statement.run();
  } finally {
    database.close();
  }
}

/** One hotel with a room of two beds and one of four, and two products. */
export async function furnish(store) {
  await store.hotels.create({ code: "h1", name: "First", rooms: [{ beds: 2 }, { beds: 4 }] });
  await store.products.createMany([
    { sku: "tea", stock: 5, price: "4.50", cost: "3.00" },
    { sku: "cup", stock: 1, price: "10.00" },
  ]);
}

export const stay = (from, to, rest = {}) => ({
  room_id: 1,
  check_in: `2026-07-${String(from).padStart(2, "0")}`,
  check_out: `2026-07-${String(to).padStart(2, "0")}`,
  ...rest,
});

/** A PNG's signature, which is all that is checked, and then this many bytes. */
export const png = (size) =>
  Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(size, 7)]).toString("base64");
