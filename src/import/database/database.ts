import { dirname } from "node:path";
import type { Catalog } from "../../database/catalog/catalog.js";
import type { Engine } from "../../database/engine.js";
import { portablePath } from "../../diagnostics/paths.js";
import { embeddedEngine } from "../../engines/index.js";
import { engineOfUrl } from "../../engines/locations.js";
import type { Draft, ImportRequest } from "../draft.js";
import { withCatalog } from "./open.js";
import { sectionsOf } from "./sections.js";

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
      const sections = await sectionsOf(catalog, request, omissions);
      return {
        spec: { storage: storageOf(engine, catalog, request), ...sections },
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
