// This entry point needs pg.
export { postgresStorage } from "../engines/postgres/storage.js";
export { unmanagedPostgres } from "../engines/postgres/unmanaged.js";
