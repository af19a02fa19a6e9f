import type { Catalog, SchemaChoice } from "./catalog.js";

/** Opens an SQLite file or a PostgreSQL URL, and loads only that driver. */
export async function withCatalog<Result>(
  source: string,
  schema: SchemaChoice,
  use: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const catalog = /^postgres(?:ql)?:\/\//i.test(source)
    ? await (await import("./postgres/catalog.js")).openPostgres(source, schema)
    : (await import("./sqlite/catalog.js")).openSqlite(source);
  try {
    return await use(catalog);
  } finally {
    await catalog.close();
  }
}
