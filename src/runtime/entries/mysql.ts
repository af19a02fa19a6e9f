// This entry point needs mysql2.
export { mysqlStorage } from "../engines/mysql/storage.js";
export { unmanagedMysql } from "../engines/mysql/unmanaged.js";
