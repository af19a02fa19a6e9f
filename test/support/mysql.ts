import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import mysql from "mysql2/promise";
import { afterFile } from "./cleanup.js";

/** Set where a MySQL or MariaDB server is there to test on. CI runs these tests once for each. */
export const realMysql = process.env.MCP_TEST_MYSQL_URL || undefined;

/** `["mysql"]`, or nothing without a server. */
export const mysqlIfAny = realMysql ? ["mysql"] : [];

/** The engines that the storage tests run on. */
export const databases = ["sqlite", "postgres", ...mysqlIfAny];

/** Adds MySQL to a spec's list of storages, where there is a server. */
export function withMysql(spec) {
  return realMysql ? spec.replace(/(?<=(?:storage|type): \[[\w, ]*postgres)/, ", mysql") : spec;
}

export const mysqlUrlOf = (database) => realMysql.replace(/(?<=\/\/[^/]*\/)[^?]*/, database);

/** Runs statements as another program, with the server's own settings, and returns the rows of the last. */
export async function runMysql(url, text) {
  const options = { multipleStatements: true, rowsAsArray: true, dateStrings: true };
  const client = await mysql.createConnection({
    uri: url,
    ...options,
    supportBigNumbers: true,
    allowPublicKeyRetrieval: true,
  });
  try {
    const [results] = await client.query(`do 0; ${text}`);
    return Array.isArray(results.at(-1)) ? results.at(-1) : [];
  } finally {
    await client.end();
  }
}

/** Runs statements in the database of a throwaway store. */
export function inMysql({ database, scratch }, text) {
  const name = `\`${basename(scratch)}\``;
  return runMysql(
    database,
    `create database if not exists ${name} character set utf8mb4; use ${name}; ${text}`,
  );
}

/** Creates an empty database that goes with the test file, and returns its URL. */
export async function freshMysqlDatabase() {
  const name = `test_${randomUUID().slice(-12)}`;
  await runMysql(realMysql, `create database ${name} character set utf8mb4`);
  afterFile(() => runMysql(realMysql, `drop database ${name}`));
  return mysqlUrlOf(name);
}

export async function isMariaDb() {
  return (await runMysql(realMysql, "select version()"))[0][0].includes("MariaDB");
}

/** Writes PostgreSQL's types, names and times as the owner of a MySQL database would. */
export function inMysqlTypes(statements) {
  return `set time_zone = '+00:00'; ${statements}`
    .replaceAll(" as text)", " as char)")
    .replace(/(?<=\w )text\b/g, "varchar(200)")
    .replace(/\btimestamp\b(?!\()/g, "datetime(6)")
    .replace(/\btimestamptz\b/g, "timestamp(6)")
    .replace(/\bnumeric\b(?!\()/g, "decimal(40, 10)")
    .replace(/\bserial\b/g, "integer auto_increment")
    .replace(/ collate "C"/g, "")
    .replace(/(?<!\.|')\b(?:lines|load|rank)\b(?!')/g, "`$&`")
    .replace(/\bbytea\b/g, "blob")
    .replace(/\bjsonb\b/g, "json")
    .replace(/(?<=\d\d:\d\d:\d\d(?:\.\d+)?)Z'/g, "'");
}

/** Selects a line for each column, index and foreign key, apart from defaults. */
export const mysqlSchema = `
  select convert(concat_ws(' ', table_name, column_name, column_type, is_nullable, extra like '%auto_inc%') using utf8mb4)
  from information_schema.columns where table_schema = database()
  union all select convert(concat_ws(' ', table_name, index_name, column_name, seq_in_index, sub_part, non_unique) using utf8mb4)
  from information_schema.statistics where table_schema = database()
  union all select convert(concat_ws(' ', table_name, constraint_name, referenced_table_name, delete_rule) using utf8mb4)
  from information_schema.referential_constraints where constraint_schema = database() order by 1`;

/** A decimal without a `scale` as it comes back. A column of MySQL does not keep its final zeros. */
export function unscaled(storage, decimal) {
  return storage.endsWith("mysql") && decimal.includes(".")
    ? decimal.replace(/\.?0+$/, "")
    : decimal;
}
