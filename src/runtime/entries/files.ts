// It needs better-sqlite3, as a database in memory mirrors the files.
export { fileStorage } from "../node/files/storage.js";
