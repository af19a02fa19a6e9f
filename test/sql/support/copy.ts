import Sqlite from "better-sqlite3";
import { parserOf } from "../../../src/runtime/engines/postgres/wire-values.js";

const sqliteTypes = [
  [/int|serial/, "integer"],
  [/^(?:real|double)/, "real"],
  [/^timestamp/, "timestamp"],
  [/^(?:numeric|date|boolean)/, undefined],
  [/./, "text"],
];

/** Writes the tables of a PostgreSQL database into a SQLite file, as their owner would declare them there. */
export async function copyToSqlite(client, file) {
  const { rows: tables } = await client.query(`
    select c.relname as name,
      json_agg(json_build_array(attname, format_type(atttypid, atttypmod)) order by attnum) as columns,
      (select json_agg(attname) from pg_attribute a where a.attrelid = c.oid and a.attnum = any (k.conkey)) as key
    from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0
    left join pg_constraint k on k.conrelid = c.oid and k.contype = 'p'
    where c.relkind = 'r' and c.relnamespace = current_schema()::regnamespace group by c.oid, k.conkey`);
  const database = new Sqlite(file).exec("pragma synchronous = off");
  for (const { name, columns, key } of tables) {
    const definitions = columns.map(([column, type]) => {
      const own = type === "bigint" ? type : sqliteTypes.find(([it]) => it.test(type))[1];
      return `"${column}" ${own ?? type}`;
    });
    if (key) definitions.push(`primary key (${key.map((it) => `"${it}"`).join()})`);
    database.exec(`create table "${name}" (${definitions.join()})`);
    const text = `select * from "${name}"`;
    const { rows } = await client.query({
      text,
      rowMode: "array",
      types: { getTypeParser: parserOf },
    });
    const insert = database.prepare(
      `insert into "${name}" values (${columns.map(() => "?").join()})`,
    );
    for (const row of rows) insert.run(row);
  }
  database.close();
}
