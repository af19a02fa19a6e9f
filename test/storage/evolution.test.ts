import { rmSync } from "node:fs";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { historyOf } from "../../src/migrate/history.js";
import { indexedTable } from "../../src/model/indexes.js";
import { resolveServer } from "../../src/model/server.js";
import { mysqlStorage } from "../../src/runtime/engines/mysql/storage.js";
import { postgresStorage } from "../../src/runtime/engines/postgres/storage.js";
import { sqliteStorage } from "../../src/runtime/engines/sqlite/storage.js";
import { openBackend } from "../../src/runtime/node/backend.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { Disk } from "../../src/workspace/disk.js";
import { databases, inMysql, mysqlSchema } from "../support/mysql.js";
import { freshStore, inPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";

const samples = {
  string: "it's",
  integer: 7,
  number: 0.1,
  decimal: "1.05",
  bigint: "9007199254740993",
  boolean: true,
  date: "2026-03-01",
  bytes: "AP8=",
};
const widened = {
  integer: ["decimal", String],
  number: ["decimal", String],
  bigint: ["string", String],
  date: ["datetime", (day) => `${day}T00:00:00Z`],
};

const step = fc.record({
  change: fc.constantFrom(
    "add",
    "add",
    "add",
    "rename",
    "rename",
    "drop",
    "widen",
    "loosen",
    "require",
    "index",
    "rename entity",
    "swap",
  ),
  where: fc.constantFrom("top", "top", "box", "items"),
  type: fc.constantFrom(...Object.keys(samples)),
  pick: fc.nat(9),
  hasDefault: fc.boolean(),
});

/** Changes the spec and the records alike. Returns what may be dropped. */
function evolve(state, { change, where, type, pick, hasDefault }, fresh) {
  const { fields } = state;
  const level = where === "top" ? fields : fields[where].fields;
  const holders = state.records.flatMap((record) =>
    where === "top" ? record : (record[where] ?? []),
  );
  const names = Object.keys(level).filter((it) => it.startsWith("f"));
  const name = names[pick % names.length];
  const field = level[name];
  if (change === "add" || !field) {
    level[fresh] = { type, ...(hasDefault ? { default: samples[type] } : { optional: true }) };
    state.fill = () => hasDefault || holders.slice(1).forEach((it) => (it[fresh] = samples[type]));
    if (hasDefault) for (const it of holders) it[fresh] = samples[type];
  } else if (change === "rename" || change === "drop") {
    delete level[name];
    if (change === "rename") level[fresh] = { ...field, renamedFrom: name, column: undefined };
    for (const it of holders) {
      if (change === "rename" && name in it) it[fresh] = it[name];
      delete it[name];
    }
    if (change === "drop")
      return [[state.entity, where !== "top" && where, name].filter(Boolean).join(".")];
  } else if (change === "widen" && where === "top" && widened[field.type]) {
    const [next, convert] = widened[field.type];
    level[name] = {
      ...field,
      type: next,
      default: field.default === undefined ? undefined : convert(field.default),
    };
    for (const it of holders) if (name in it) it[name] = convert(it[name]);
  } else if (change === "loosen") level[name] = { ...field, optional: true, default: undefined };
  else if (change === "require" && field.type in samples) {
    level[name] = { ...field, optional: false, default: samples[field.type] };
    for (const it of holders) it[name] ??= samples[field.type];
  } else if (change === "swap" && names.length > 1) {
    const [a, b] = names;
    [level[a].column, level[b].column] = [level[b].column ?? b, level[a].column ?? a];
  } else if (change === "index") state.isSorted = !state.isSorted;
  else if (change === "rename entity")
    [state.renamedFrom, state.entity] = [state.entity, `thing_${fresh}`];
  return [];
}

function specOf(storage, { entity, renamedFrom, fields, isSorted }) {
  const child = { fields: { owner: { ref: entity, onDelete: "cascade" } } };
  return stringify(
    {
      mcpgen: 1,
      name: "s",
      storage,
      entities: { [entity]: { renamedFrom, fields, tools: isSorted ? ["search"] : [] }, child },
    },
    { aliasDuplicateObjects: false },
  );
}

function plan(project, allowed) {
  const [problems, disk] = [new Problems(), new Disk()];
  const server = resolveServer(
    loadSpec(project.path("specs/s.yaml"), disk, problems),
    disk,
    problems,
  );
  return { server, problems, history: historyOf(server, allowed, disk, problems) };
}

function migrated(project, options, allowed = []) {
  const { server, problems, history } = plan(project, allowed);
  expect(
    problems.diagnostics.filter(({ code }) => code !== "no-tools").map(({ message }) => message),
  ).toEqual([]);
  project.write(
    Object.fromEntries(
      [...history.pendingFiles].map(([file, text]) => [file.slice(project.root.length), text]),
    ),
  );
  const migrations = history.migrations.get(options.storage);
  const tables = server.entities.map((entity) => indexedTable(server, entity));
  const storages = [
    sqliteStorage("", migrations),
    postgresStorage("", migrations, { timeoutMs: 30_000 }),
    mysqlStorage("", migrations, { timeoutMs: 30_000 }),
  ];
  return openBackend(options, {
    root: new URL(import.meta.url),
    storages,
    tables,
    store: (records) => ({ parents: records(tables[0]), children: records(tables[1]) }),
  });
}

async function schemaOf(options) {
  if (options.storage === "mysql") return (await inMysql(options, mysqlSchema)).flat();
  if (options.storage === "postgres") {
    const rows = await inPostgres(
      options,
      `
      select concat_ws(' ', table_name, column_name, data_type, is_nullable, is_identity, collation_name) from information_schema.columns where table_schema = current_schema()
      union all select replace(indexdef, quote_ident(current_schema()), '') from pg_indexes where schemaname = current_schema()
      union all select conname || pg_get_constraintdef(oid) from pg_constraint where connamespace = quote_ident(current_schema())::regnamespace and contype in ('p', 'f') order by 1`,
    );
    return rows.flat();
  }
  const database = new Sqlite(`${options.scratch}/store.db`, { readonly: true });
  const rows = database
    .prepare(`
    select concat_ws(' ', t.name, c.name, c.type, c."notnull", c.pk) from sqlite_schema t, pragma_table_info(t.name) c where t.type = 'table'
    union all select concat_ws(' ', t.name, k."from", k."table", k.on_delete) from sqlite_schema t, pragma_foreign_key_list(t.name) k
    union all select concat_ws(' ', type, name) from sqlite_schema where sql is not null order by 1`)
    .pluck()
    .all();
  database.close();
  return rows;
}

const runs = databases.flatMap((storage) =>
  Array.from({ length: Number(process.env.HISTORIES ?? 3) }, (_, seed) => ({ storage, seed })),
);

test.for(runs)(
  "history $seed on $storage keeps every value, and ends in the schema of a fresh database",
  async ({ storage, seed }) => {
    const [project, options] = [new Project(), await freshStore(storage)];
    const fields = {
      name: { type: "string" },
      box: { optional: true, fields: { size: "integer" } },
      items: { list: true, fields: { size: "integer" } },
    };
    const records = [
      { id: 1, name: "a", items: [] },
      { id: 2, name: "b", box: { size: 1 }, items: [{ size: 2 }, { size: 3 }] },
    ];
    const state = { entity: "thing", fields, records };
    project.write({ "specs/s.yaml": specOf(storage, state) });
    const opened = [await migrated(project, options)];
    for (const record of [...records, { id: 3, name: "gone", items: [] }])
      await opened[0].store.parents.create(record);
    await opened[0].store.parents.delete({ id: 3 });
    await opened[0].store.children.create({ owner: 2 });

    for (const [index, it] of fc.sample(step, { seed, numRuns: 14 }).entries()) {
      state.fill = undefined;
      const dropped = evolve(state, it, `f${index}`);
      project.write({ "specs/s.yaml": specOf(storage, state) });
      expect(plan(project, []).problems.failed).toBe(dropped.length > 0);
      opened.push(await migrated(project, options, dropped));
      const { parents, children } = opened.at(-1).store;
      expect((await parents.search()).items).toEqual(records);
      expect((await children.search()).items).toEqual([{ id: 1, owner: 2 }]);
      state.fill?.();
      for (const { id, ...values } of records) await parents.update({ id }, values);
    }
    expect(await opened.at(-1).store.parents.create({ name: "c", items: [] })).toMatchObject({
      id: 4,
    });

    const replayed = await schemaOf(options);
    rmSync(project.path("specs/migrations"), { recursive: true });
    const fresh = await freshStore(storage);
    opened.push(await migrated(project, fresh));
    expect(replayed).toEqual(await schemaOf(fresh));
    for (const { close } of opened) await close();
  },
);
