import { dirname, isAbsolute, join, resolve } from "node:path";
import { StructureKind } from "ts-morph";
import type { Setting } from "../runtime/store/open.js";
import { type Context, portablePath } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral } from "./text.js";

export function storeFile(context: Context): SourceFile {
  const { server, symbols } = context;
  const file = context.file("store.ts");
  const properties = server.entities.map((entity) => {
    const { repository, row, newRow, key } = symbols.entity(entity);
    const types = [row, newRow, key].map((name) => file.type(context.entityModule(entity), name));
    return {
      name: repository,
      type: `${file.runtimeType("store/repository", "Repository")}<${types.join(", ")}>`,
      isReadonly: true,
    };
  });
  const docs = ["The records behind the tools. An application may bring its own implementation."];
  if (properties.length === 0)
    file.addType("Store", "Record<string, never>", "This server keeps no records.");
  else
    file.add({ kind: StructureKind.Interface, name: "Store", isExported: true, properties, docs });

  const hasStorage = properties.length > 0;
  file.add({
    kind: StructureKind.Function,
    name: "openStore",
    docs: hasStorage ? ["Opens the database, and creates and fills the tables that it lacks."] : [],
    isExported: true,
    isAsync: true,
    parameters: [
      {
        name: hasStorage ? "options" : "_",
        type: file.runtimeType("store/options", "StoreOptions"),
        initializer: "{}",
      },
    ],
    returnType: `Promise<${file.runtimeType("store/options", "OpenStore")}<Store>>`,
    statements: hasStorage
      ? opening(context, file)
      : ["return { store: {}, close: () => Promise.resolve() };"],
  });
  return file;
}

function opening(context: Context, file: SourceFile): string[] {
  const { server, symbols, layout } = context;
  const tables = server.entities.map((entity) => {
    const { repository, table } = symbols.entity(entity);
    return { repository, table: file.value(context.entityModule(entity), table) };
  });
  const root = portablePath(join(layout.out, server.name), layout.root)
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  const storage = {
    root: new Code(`new URL(${stringLiteral(`${root || "."}/`)}, import.meta.url)`),
    types: server.storage.types,
    ...(server.storage.types.includes("sqlite") && { path: databasePath(context) }),
    tables: tables.map(({ table }) => new Code(table)),
  };
  const repository = file.runtime("store/sql-repository", "repository");
  const store = Object.fromEntries(
    tables.map((it) => [it.repository, new Code(`${repository}(database, ${it.table})`)]),
  );
  return [
    `const database = await ${file.runtime("store/open", "openDatabase")}(options, ${literal(storage, 1)});`,
    `return ${literal({ store, close: new Code("() => database.close()") }, 2)};`,
  ];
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
