import { resolve } from "node:path";
import type { Engine } from "../database/engine.js";
import { CannotRunError, type Diagnostic } from "../diagnostics/diagnostic.js";
import { databaseSetting } from "../emit/paths.js";
import type { EngineName } from "../engines/index.js";
import { databasesAmong } from "../engines/storages.js";
import { compareWithDatabase } from "../import/database/compare.js";
import { readRecord } from "../import/update/record.js";
import type { Server } from "../model/model.js";
import { Disk } from "./disk.js";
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
    throw new CannotRunError(
      "no spec has `managed: false`",
      "a managed database is checked by its server at startup",
    );
  const diagnostics: Diagnostic[] = [];
  for (const server of unmanaged) {
    const [engine] = databasesAmong(server.storage.types);
    // The model refuses `managed: false` without a database.
    if (!engine) continue;
    const location = locationOf(server, engine, project);
    diagnostics.push(...(await checkDatabase(server, engine, location)));
  }
  return diagnostics;
}

export async function checkDatabase(
  server: Server,
  engine: Engine<EngineName>,
  location: string,
  record = readRecord(server.file, new Disk()),
): Promise<Diagnostic[]> {
  return [
    ...(await compareWithDatabase(server, engine, location, record)),
    ...(await checkLiveStatements(server, engine, location)),
  ];
}

function locationOf(server: Server, engine: Engine, layout: Project): string {
  const setting = databaseSetting({ server, layout }, engine);
  const location = locationFrom(server, setting);
  if (location === undefined)
    throw new CannotRunError(
      `the database of ${server.name} is not known`,
      `set ${typeof setting === "string" ? "it" : setting.env}`,
    );
  return engine.location.key === "path" ? resolve(layout.root, location) : location;
}
