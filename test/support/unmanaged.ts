import Sqlite from "better-sqlite3";
import { inMysql, inMysqlTypes } from "./mysql.js";
import { freshStore, inPostgres } from "./postgres.js";

/** A database that another program has made with these statements, and that program's ways into it. */
export async function ownedDatabase(storage, statements) {
  const store = await freshStore(storage);
  const file = `${store.scratch}/old.db`;
  const inSqlite = async (work) => {
    const database = new Sqlite(file);
    try {
      return work(database);
    } finally {
      database.close();
    }
  };
  const inServer = { postgres: inPostgres, mysql: inMysql }[storage];
  const owner = inServer
    ? {
        // With tables in it already, the throwaway schema is served as it is.
        options: store,
        run: (text) => inServer(store, storage === "mysql" ? inMysqlTypes(text) : text),
        query: (text) => inServer(store, text),
      }
    : {
        options: { storage, database: file },
        run: (text) => inSqlite((it) => void it.exec(text)),
        query: (text) => inSqlite((it) => it.prepare(text).raw().all()),
      };
  await owner.run(statements);
  return owner;
}

/** The keys of all records of a search, page by page. */
export async function pagedIds(records, query) {
  const ids = [];
  let cursor;
  do {
    const page = await records.search({ ...query, cursor });
    ids.push(...page.items.map(({ id }) => id));
    cursor = page.nextCursor;
  } while (cursor);
  return ids;
}
