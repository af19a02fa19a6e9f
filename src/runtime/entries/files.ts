// This entry point needs better-sqlite3, because an in-memory database mirrors the files.
import { sqliteMirror } from "../engines/sqlite/mirror.js";
import { mirroredFiles } from "../node/files/storage.js";
import type { Storage } from "../store/storage.js";

export function fileStorage(): Storage {
  return mirroredFiles(sqliteMirror);
}
