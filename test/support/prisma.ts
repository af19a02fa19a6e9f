import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { PrismaPg } from "@prisma/adapter-pg";
import { getPrismaClient } from "@prisma/client/runtime/client";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import { buildAndSerializeParamGraph } from "@prisma/param-graph-builder";
import parser from "@prisma/prisma-schema-wasm";
import * as migrator from "@prisma/schema-engine-wasm/schema_engine_bg";

// Prisma's command line downloads a program. These are the parts that it drives, which are all on npm.

const require = createRequire(import.meta.url);

const engineFile = require.resolve("@prisma/schema-engine-wasm").replace(/\.js$/, "_bg.wasm");
const { instance } = await WebAssembly.instantiate(readFileSync(engineFile), {
  "./schema_engine_bg.js": migrator,
});
migrator.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

/** Prisma 7 refuses the URL that earlier versions needed. */
const withoutUrl = (schema) => schema.replace(/^ *url *=.*\n/m, "");

const adapterFor = (location, options) =>
  location.includes("://")
    ? new PrismaPg({ connectionString: location })
    : new PrismaBetterSqlite3({ url: location }, options);

/** What Prisma's own parser makes of a schema. */
function documentOf(schema) {
  const prismaSchema = [["schema.prisma", withoutUrl(schema)]];
  return JSON.parse(parser.get_dmmf(JSON.stringify({ prismaSchema })));
}

/** The SQL with which Prisma Migrate creates a schema's tables. */
export async function migrationOf(schema, location) {
  const content = withoutUrl(schema);
  const engine = await migrator.SchemaEngine.new(
    { datamodels: [["schema.prisma", content]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapterFor(location)),
  );
  const { stdout } = await engine.diff({
    from: { tag: "empty" },
    to: { tag: "schemaDatamodel", files: [{ path: "schema.prisma", content }] },
    script: true,
    exitCode: null,
    filters: { externalTables: [], externalEnums: [] },
  });
  return stdout;
}

/** The client that `prisma generate` would write. `options` are those of the SQLite adapter. */
export function prismaClient(schema, location, options) {
  const document = documentOf(schema);
  const [, provider] = /provider *= *"(sqlite|postgresql)"/.exec(schema);
  const byName = (items) => Object.fromEntries(items.map((it) => [it.name, it]));
  const compiler = `@prisma/client/runtime/query_compiler_small_bg.${provider}`;
  const Client = getPrismaClient({
    previewFeatures: [],
    clientVersion: "7",
    engineVersion: "7",
    activeProvider: provider,
    inlineSchema: withoutUrl(schema),
    runtimeDataModel: {
      models: byName(document.datamodel.models),
      enums: byName(document.datamodel.enums),
      types: {},
    },
    parameterizationSchema: buildAndSerializeParamGraph(document),
    compilerWasm: {
      importName: "./query_compiler_small_bg.js",
      getRuntime: async () => require(`${compiler}.js`),
      getQueryCompilerWasmModule: async () =>
        new WebAssembly.Module(Buffer.from(require(`${compiler}.wasm-base64.js`).wasm, "base64")),
    },
  });
  return new Client({ adapter: adapterFor(location, options) });
}
