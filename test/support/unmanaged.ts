import Sqlite from "better-sqlite3";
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
  const owner =
    storage === "postgres"
      ? {
          // With tables in it already, the throwaway schema is served as it is.
          options: store,
          run: (text) => inPostgres(store, text),
          query: (text) => inPostgres(store, text),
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
