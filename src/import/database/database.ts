import { dirname } from "node:path";
import { CannotRun } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { maxListedTools } from "../../model/limits.js";
import type { Draft, ImportRequest } from "../draft.js";
import { entitySections } from "../entities.js";
import { EntityNames } from "../entity-names.js";
import type { Catalog } from "./catalog.js";
import { entityOf } from "./entity.js";
import { keyOf } from "./keys.js";
import { withCatalog } from "./open.js";
import { linkTables, type Mapped } from "./references.js";
import { wantedTables } from "./tables.js";

/** A spec for an SQLite file or a PostgreSQL schema that something else owns. */
export function importDatabase(request: ImportRequest): Promise<Draft> {
  return withCatalog(
    request.source,
    { name: request.schema, otherwise: "public" },
    async (catalog) => {
      const omissions: string[] = [];
      const tables = await wantedTables(catalog, request.selection, omissions);
      const names = new EntityNames(tables.map(({ name }) => name));
      const mapped = tables.map((table): Mapped => ({
        table,
        ...names.claim(table.name),
        key: keyOf(table, request.write, omissions),
        links: new Map(),
        secrets: new Set(),
      }));
      linkTables(mapped, catalog, omissions);
      const entities = mapped.flatMap(
        (it) => entityOf(it, catalog, request.write, omissions) ?? [],
      );
      if (entities.length === 0)
        throw new CannotRun(`no table of ${catalog.label} is left to import`, omissions[0]);
      const toolCount = entities.flatMap(({ tools }) => tools).length;
      return {
        spec: {
          storage: storageOf(catalog, request),
          discovery: toolCount > maxListedTools ? "on_demand" : undefined,
          ...entitySections(entities),
        },
        omissions,
        steps: catalog.type === "postgres" ? ["Set DATABASE_URL to the database's URL."] : [],
      };
    },
  );
}

function storageOf(
  { type, schema, isDefaultSchema }: Catalog,
  { source, specFile }: ImportRequest,
): object {
  const place =
    type === "sqlite"
      ? { path: portablePath(dirname(specFile), source) }
      : {
          url: { env: "DATABASE_URL" },
          schema: schema === "public" && isDefaultSchema ? undefined : schema,
        };
  return { type, ...place, managed: false };
}
