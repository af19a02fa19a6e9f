import { dirname } from "node:path";
import type { Catalog } from "../../database/catalog/catalog.js";
import type { Engine } from "../../database/engine.js";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { embeddedEngine } from "../../engines/index.js";
import { engineOfUrl } from "../../engines/locations.js";
import type { Draft, ImportRequest } from "../draft.js";
import { entitySections } from "../entities.js";
import { EntityNames } from "../entity-names.js";
import { entityOf } from "./entity.js";
import { keyOf } from "./keys.js";
import { withCatalog } from "./open.js";
import { linkTables, type MappedTable } from "./references.js";
import { selectTables } from "./tables.js";

/** Drafts a spec for an existing database that mcpgen does not manage. */
export function importDatabase(request: ImportRequest): Promise<Draft> {
  // `identifySource` rejects unknown URLs, so anything else is a file, which only the embedded
  // engine reads.
  const engine = engineOfUrl(request.source) ?? embeddedEngine;
  return withCatalog(
    engine,
    request.source,
    { name: request.schema, fallback: engine.defaultSchema },
    async (catalog) => {
      const omissions: string[] = [];
      const tables = await selectTables(catalog, request.selection, omissions);
      const names = new EntityNames(tables.map(({ name }) => name));
      const mapped = tables.map((table): MappedTable => ({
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
        throw new CannotRunError(`no table of ${catalog.label} is left to import`, omissions[0]);
      return {
        spec: {
          storage: storageOf(engine, catalog, request),
          ...entitySections(entities, request.tools),
        },
        omissions,
        steps: engine.location.key === "url" ? ["Set DATABASE_URL to the database's URL."] : [],
      };
    },
  );
}

function storageOf(
  { name: type, location, defaultSchema }: Engine,
  { schema, isDefaultSchema }: Catalog,
  { source, specFile }: ImportRequest,
): object {
  const place =
    location.key === "path"
      ? { path: portablePath(dirname(specFile), source) }
      : {
          url: { env: "DATABASE_URL" },
          schema: schema === defaultSchema && isDefaultSchema ? undefined : schema,
        };
  return { type, ...place, managed: false };
}
