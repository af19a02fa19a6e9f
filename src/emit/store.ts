import { dirname, isAbsolute, join, resolve } from "node:path";
import { StructureKind } from "ts-morph";
import type { StorageType } from "../runtime/store/options.js";
import type { Setting } from "../runtime/store/setting.js";
import { type Context, portablePath } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral } from "./text.js";

export function storeFile(context: Context): SourceFile {
  const { server, symbols } = context;
  const file = context.file("store.ts");
  const properties = server.entities.map((entity) => {
    const { repository, row, newRow, key, links } = symbols.entity(entity);
    const hasLinks = Object.values(entity.table.fields).some(({ ref }) => ref);
    const types = [row, newRow, key, ...(hasLinks ? [links] : [])].map((name) =>
      file.type(context.entityModule(entity), name),
    );
    return {
      name: repository,
      type: `${file.runtimeType("store/repository", "Repository")}<${types.join(", ")}>`,
      isReadonly: true,
    };
  });
  if (server.tools.some(({ kind }) => kind === "sql"))
    properties.push({
      name: "sql",
      type: file.runtimeType("store/authored", "Statements"),
      isReadonly: true,
    });
  const hasStorage = properties.length > 0;
  const docs = ["The records behind the tools. An application may bring its own implementation."];
  if (hasStorage)
    file.add({ kind: StructureKind.Interface, name: "Store", isExported: true, properties, docs });
  else file.addType("Store", "Record<string, never>", "This server keeps no records.");

  const hooks =
    server.handlers === undefined ? undefined : file.value(context.path("user-code.js"), "hooks");
  file.add({
    kind: StructureKind.Function,
    name: "openStore",
    docs: hasStorage ? ["Opens the storage, and creates and fills the tables that it lacks."] : [],
    isExported: true,
    parameters: [
      {
        name: "options",
        type: file.runtimeType("store/options", "StoreOptions"),
        initializer: "{}",
      },
    ],
    returnType: `Promise<${hasStorage ? file.runtimeType("store/open", "OpenDatabase") : file.runtimeType("store/backend", "OpenStore")}<Store>>`,
    statements: [
      `return ${hasStorage ? opening(context, file, hooks) : `${file.runtime("store/backend", "withoutStorage")}(options${hooks ? `, ${hooks}.aroundCall` : ""})`};`,
    ],
  });
  return file;
}

function opening(context: Context, file: SourceFile, hooks: string | undefined): string {
  const { server, symbols, layout } = context;
  const entities = server.entities.map((entity) => ({
    ...symbols.entity(entity),
    table: file.value(context.entityModule(entity), symbols.entity(entity).table),
  }));
  const root = portablePath(join(layout.out, server.name), layout.root)
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  const migrations = (dialect: string) =>
    file.value(context.path("migrations.js"), `${dialect}Migrations`);
  const statements = server.tools
    .filter(({ kind }) => kind === "sql")
    .map(
      (tool) => new Code(file.value(context.path("statements.js"), symbols.tool(tool).statement)),
    );
  const storages: Record<StorageType, () => string> = {
    sqlite: () =>
      `${file.runtime("sqlite/storage", "sqliteStorage")}(${literal(databasePath(context))}, ${migrations("sqlite")})`,
    postgres: () =>
      `${file.runtime("postgres/storage", "postgresStorage")}(${literal(server.storage.url)}, ${migrations("postgres")}, { timeoutMs: ${server.limits.timeoutMs} })`,
    memory: () => `${file.runtime("sqlite/storage", "memoryStorage")}()`,
    file: () => `${file.runtime("files/storage", "fileStorage")}()`,
  };
  const store = entities.map((it) => [
    it.repository,
    new Code(`records(${it.table}${hooks ? `, ${hooks}.${it.hooks}` : ""})`),
  ]);
  const definition = {
    root: new Code(`new URL(${stringLiteral(`${root || "."}/`)}, import.meta.url)`),
    storages: server.storage.types.map((type) => new Code(storages[type]())),
    tables: entities.map(({ table }) => new Code(table)),
    ...(statements.length > 0 && { statements }),
    store: new Code(
      statements.length > 0
        ? `(records, sql) => (${literal({ ...Object.fromEntries(store), sql: new Code("sql") }, 1)})`
        : `(records) => (${literal(Object.fromEntries(store), 1)})`,
    ),
    ...(hooks && { aroundCall: new Code(`${hooks}.aroundCall`) }),
  };
  return `${file.runtime("store/open", "openBackend")}<Store>(options, ${literal(definition, 1)})`;
}

/** A spec's paths start at the spec; the server's start at the project root. */
export function databasePath({ server, layout }: Context): Setting {
  const { path } = server.storage;
  const fromRoot = (it: string) =>
    isAbsolute(it) || /^[A-Za-z]:[\\/]/.test(it)
      ? it
      : portablePath(layout.root, resolve(dirname(server.file), it));
  if (path === undefined) return `.data/${server.name}.db`;
  if (typeof path === "string") return fromRoot(path);
  return { env: path.env, ...(path.default !== undefined && { default: fromRoot(path.default) }) };
}
