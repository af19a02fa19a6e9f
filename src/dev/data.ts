import { existsSync } from "node:fs";
import { chmod, constants, copyFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { portablePath } from "../diagnostics/paths.js";
import { databasePath } from "../emit/paths.js";
import { defaultStorageOf } from "../engines/storages.js";
import type { Entity, Server } from "../model/model.js";
import { locationFrom } from "../workspace/location.js";
import type { Project } from "../workspace/project.js";
import type { Draft } from "./render.js";

export interface ThrowawayData {
  /** A sentence that tells the user which data the server runs on. */
  readonly note: string;
  /** Whether the records come from the data files, which examples also run on. */
  readonly isFromFiles: boolean;
}

/** Prepares `scratch` with a copy of everything that the server may write to. */
export async function throwawayData(
  { server, canMigrate }: Draft,
  project: Project,
  scratch: string,
): Promise<ThrowawayData> {
  const { engine, keeps } = defaultStorageOf(server.storage.types);
  const hasFiles = server.entities.some(({ data }) => data);
  const fromFiles = (reason = "") => ({
    note: `${hasFiles ? "Running on a throwaway copy of the data files." : "Running on empty throwaway tables."}${reason}`,
    isFromFiles: true,
  });
  if (server.entities.length === 0)
    return { note: "This server keeps no records.", isFromFiles: true };
  if (keeps !== "database") return fromFiles();
  if (engine.location.key === "url")
    return fromFiles(` ${engine.title} is never connected to: the records are in memory.`);

  const setting = databasePath({ server, layout: project });
  const path = locationFrom(server, setting);
  if (path === undefined)
    return fromFiles(typeof setting === "string" ? "" : ` ${setting.env} is not set.`);
  const file = resolve(project.root, path);
  const shown = portablePath(process.cwd(), file);
  if (!existsSync(file))
    return fromFiles(server.storage.isManaged ? "" : ` There is no database at ${shown}.`);
  if (!canMigrate) return fromFiles(` ${shown} cannot be migrated to this spec.`);
  await engine.location.copyToScratch(file, scratch);
  return { note: `Running on a throwaway copy of ${shown}.`, isFromFiles: false };
}

/** Returns the copy of each entity's file. Entities that share a file share its copy. */
export async function copyDataFiles(
  { entities }: Server,
  folder: string,
): Promise<Map<Entity, string>> {
  const copies = new Map<Entity, string>();
  for (const [index, entity] of entities.entries()) {
    const file = entity.data?.file;
    if (file === undefined) continue;
    const first = entities.findIndex(({ data }) => data?.file === file);
    const copy = join(folder, `${first}-${basename(file)}`);
    if (first === index) await copyPrivately(file, copy);
    copies.set(entity, copy);
  }
  return copies;
}

async function copyPrivately(file: string, copy: string): Promise<void> {
  await copyFile(file, copy, constants.COPYFILE_FICLONE);
  await chmod(copy, 0o600);
}
