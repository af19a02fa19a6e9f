import type { Catalog, SchemaChoice } from "../../database/catalog/catalog.js";
import type { Engine } from "../../database/engine.js";

/** Opens the database at a path or a URL for as long as `use` runs. */
export async function withCatalog<Result>(
  engine: Engine,
  location: string,
  schema: SchemaChoice,
  use: (catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const catalog = await engine.openCatalog(location, schema);
  try {
    return await use(catalog);
  } finally {
    await catalog.close();
  }
}
