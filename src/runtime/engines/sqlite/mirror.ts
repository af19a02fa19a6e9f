import { sql } from "kysely";
import type { Mirror } from "../../store/storage.js";
import { openInMemory } from "./storage.js";
import { indexStaleWords } from "./word-index.js";

export const sqliteMirror: Mirror = {
  async open(tables) {
    const connection = await openInMemory(tables, false);
    await connection.script("pragma foreign_keys = off");
    return connection;
  },
  reindex: indexStaleWords,
  async skipKeys(transaction, { name }, highest) {
    await transaction.query(
      sql`delete from sqlite_sequence where name = ${name} and seq < ${highest}`,
    );
    await transaction.query(
      sql`insert into sqlite_sequence select ${name}, ${highest} where not exists (select 1 from sqlite_sequence where name = ${name})`,
    );
  },
};
