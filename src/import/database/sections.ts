import type { Catalog } from "../../database/catalog/catalog.js";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import type { ImportRequest } from "../draft.js";
import { entitySections } from "../entities.js";
import { EntityNames } from "../entity-names.js";
import { entityOf } from "./entity.js";
import { keyOf } from "./keys.js";
import type { Models } from "./models.js";
import { linkTables, type MappedTable } from "./references.js";
import { selectTables } from "./tables.js";

/** Returns the parts of a spec that declare a catalog's tables and their tools. */
export async function sectionsOf(
  catalog: Catalog,
  { selection, write, tools }: ImportRequest,
  omissions: string[],
  models: Models = new Map(),
): Promise<object> {
  const aliasOf = (table: string) => models.get(table)?.name ?? table;
  const tables = await selectTables(catalog, selection, aliasOf, omissions);
  const names = new EntityNames(tables.map(({ name }) => aliasOf(name)));
  const mapped = tables.map((table): MappedTable => {
    const model = models.get(table.name);
    return {
      table,
      model,
      ...names.claim(aliasOf(table.name)),
      key: keyOf(table, model, write, omissions),
      links: new Map(),
      secrets: new Set(),
    };
  });
  linkTables(mapped, catalog, omissions);
  const entities = mapped.flatMap((it) => entityOf(it, catalog, write, omissions) ?? []);
  if (entities.length === 0)
    throw new CannotRunError(`no table of ${catalog.label} is left to import`, omissions[0]);
  return entitySections(entities, tools);
}
