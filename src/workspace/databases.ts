import { resolve } from "node:path";
import { CannotRun, type Diagnostic } from "../diagnostics/diagnostic.js";
import { databasePath } from "../emit/paths.js";
import { compareWithDatabase } from "../import/database/compare.js";
import type { Server } from "../model/model.js";
import { checkLiveStatements } from "./live-statements.js";
import { locationFrom } from "./location.js";
import type { Project } from "./project.js";

/** Compares each unmanaged spec with the database that its server would open. */
export async function checkDatabases(
  servers: readonly Server[],
  project: Project,
): Promise<Diagnostic[]> {
  const unmanaged = servers.filter(({ storage }) => !storage.isManaged);
  if (unmanaged.length === 0)
    throw new CannotRun(
      "no spec has `managed: false`",
      "a managed database is checked by its server, at the start",
    );
  const diagnostics: Diagnostic[] = [];
  for (const server of unmanaged) {
    const location = locationOf(server, project);
    diagnostics.push(
      ...(await compareWithDatabase(server, location)),
      ...(await checkLiveStatements(server, typeOf(server), location)),
    );
  }
  return diagnostics;
}

function typeOf({ storage }: Server): "sqlite" | "postgres" {
  return storage.types.find((type) => type !== "memory") === "postgres" ? "postgres" : "sqlite";
}

function locationOf(server: Server, layout: Project): string {
  const isPostgres = typeOf(server) === "postgres";
  const setting = isPostgres ? server.storage.url : databasePath({ server, layout });
  const location = locationFrom(server, setting);
  if (location === undefined)
    throw new CannotRun(
      `the database of ${server.name} is not known`,
      `set ${typeof setting === "string" ? "it" : setting.env}`,
    );
  return isPostgres ? location : resolve(layout.root, location);
}
