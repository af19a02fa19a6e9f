// This entry point needs better-sqlite3.
export { memoryStorage, sqliteStorage } from "../engines/sqlite/storage.js";
export { unmanagedSqlite } from "../engines/sqlite/unmanaged.js";
