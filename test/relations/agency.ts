import { realMysql, withMysql } from "../support/mysql.js";
import { freshStore, realPostgres } from "../support/postgres.js";
import { fixture, Project } from "../support/project.js";
import { open } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

// Clients, projects, their tasks and their members, with every kind of relation and computed field.

export const agencySpec = withMysql(fixture("test/fixtures/agency/agency.yaml"));

const columns = {
  clients: ["id", "name", "region"],
  people: ["id", "login", "is_active", "rate", "pin", "boss_id"],
  projects: ["id", "title", "client_id", "status", "budget", "starts_on", "ends_on"],
  memberships: ["project_id", "person_id", "is_public"],
  tasks: ["id", "project_id", "person_id", "note", "hours", "is_private", "done_at"],
};

export const agencyRows = {
  clients: [
    [1, "Acme", "north"],
    [2, "Bolt", "south"],
    [3, "Cove", "north"],
  ],
  people: [
    [1, "ann", true, "100.00", 1234, null],
    [2, "bob", true, "9.50", null, 1],
    [3, "cy", false, "20.25", null, 1],
    [4, "di", true, null, null, 2],
  ],
  projects: [
    [1, "site", 1, "open", "1000.00", "2026-01-01", "2026-03-01"],
    [2, "app", 1, "open", "0.00", "2024-12-30", null],
    [3, "logo", 1, "open", null, "2027-01-03", "2027-01-03"],
    [4, "audit", 2, "done", "30.00", "2026-06-15", null],
    [5, "own", null, "open", null, "2026-06-15", null],
  ],
  memberships: [
    [1, 1, true],
    [1, 2, true],
    [1, 3, true],
    [2, 2, false],
    [2, 4, true],
    [4, 1, true],
  ],
  tasks: [
    [1, 1, 1, "design", 4, false, "2025-12-31T23:30:00Z"],
    [2, 1, 2, "build", 9, false, "2026-03-31T22:30:00Z"],
    [3, 1, 2, "design", 1, true, "2026-03-31T21:30:00Z"],
    [4, 2, 2, "build", 1, false, "2999-01-01T12:00:00Z"],
    [5, 2, null, "test", 16, false, null],
    [6, 4, 3, "read", 1, false, "2026-03-01T09:00:00Z"],
  ],
};

async function fillAgency(store, rows) {
  for (const [table, names] of Object.entries(columns))
    for (const row of rows[table])
      await store[table].create(
        Object.fromEntries(names.flatMap((it, at) => (row[at] === null ? [] : [[it, row[at]]]))),
        { computed: false },
      );
}

const literal = (value) => (typeof value === "string" ? `'${value}'` : String(value));

/** Replaces all rows, as the tables' owner would. */
function agencyInserts(rows) {
  return Object.keys(columns)
    .map((table) => {
      const values = rows[table].map((row) => `(${row.map(literal).join()})`).join();
      return `delete from ${table}; ${values && `insert into ${table} values ${values};`}`;
    })
    .join("\n");
}

const tables = `
  create table clients (id int primary key, name text not null, region text not null);
  create table people (id int primary key, login text not null, is_active boolean not null,
    rate numeric(9, 2), pin int, boss_id int);
  create table projects (id int primary key, title text not null, client_id int, status text not null,
    budget numeric(9, 2), starts_on date not null, ends_on date);
  create table memberships (project_id int not null, person_id int not null, is_public boolean not null,
    primary key (project_id, person_id));
  create table tasks (id int primary key, project_id int not null, person_id int, note text not null,
    hours int not null, is_private boolean not null, done_at timestamptz);
  create index by_project on tasks (project_id);`;

/** MySQL's `timestamp` ends in 2038. */
const tablesOn = (type) =>
  type === "mysql" ? tables.replaceAll("timestamptz", "timestamp") : tables;

/** PGlite has one session, so it cannot keep two stores open. */
export const storages = [
  "sqlite",
  "unmanaged sqlite",
  ...(realPostgres ? ["postgres", "unmanaged postgres"] : []),
  ...(realMysql ? ["mysql", "unmanaged mysql"] : []),
];

/** Generates the spec for one of the `storages`, and returns a function that opens it on some rows. */
export async function agencyOn(storage, change = (spec) => spec) {
  const type = storage.split(" ").at(-1);
  const unmanaged = `storage: { type: ${type}, managed: false${type === "sqlite" ? ", path: old.db" : ""} }`;
  const spec = type === storage ? agencySpec : agencySpec.replace(/^storage: .*/m, unmanaged);
  const project = await new Project({ "specs/s.yaml": change(spec) }).generate();
  return async (rows = agencyRows) => {
    if (type !== storage) {
      const owner = await ownedDatabase(type, tablesOn(type) + agencyInserts(rows));
      return { ...(await open(project, "s", owner.options)), owner };
    }
    const opened = await open(project, "s", await freshStore(type));
    await opened.backend.transaction((store) => fillAgency(store, rows));
    return opened;
  };
}
