import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import pg from "pg";
import { inject } from "vitest";
import { afterFile } from "./cleanup.js";
import { realMysql } from "./mysql.js";
import { temporaryFolder } from "./project.js";

/** Set where a real server is there to test on. CI has one. */
export const realPostgres = process.env.MCP_TEST_POSTGRES_URL || inject("localPostgres");

async function startPglite() {
  // Only the tests that use PGlite pay for loading it.
  return (await import("./pglite.js")).startPglite();
}

/** Shared by all the files of a worker, and ends with it. */
let url;

/** PGlite has one session for all connections, so a test uses one store at a time. */
export function postgresUrl() {
  return (url ??= realPostgres ?? startPglite().then((it) => it.url));
}

/** The URL of an empty database that nothing else uses. */
export async function freshDatabase() {
  if (!realPostgres) {
    const pglite = await startPglite();
    afterFile(pglite.stop);
    return pglite.url;
  }
  const name = `test_${randomUUID().slice(-12)}`;
  await runSql(realPostgres, `create database ${name}`);
  afterFile(() => runSql(realPostgres, `drop database ${name} with (force)`));
  return realPostgres.replace(/(?<=\/\/[^/]*\/)[^?]*/, name);
}

/** Options for a store that nothing else uses. Opening it again finds the same records. */
export async function freshStore(storage) {
  const scratch = temporaryFolder();
  const database = storage === "postgres" ? await postgresUrl() : { mysql: realMysql }[storage];
  return { storage, scratch, database };
}

/** Runs statements as another program, and returns the rows of the last. */
export async function runSql(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query({ text, rowMode: "array" })].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** Runs statements in such a store's schema. The URL may be a pooler's, so the path is set for them alone. */
export function inPostgres({ database, scratch }, text) {
  const schema = `"${basename(scratch)}"`;
  return runSql(
    database,
    `create schema if not exists ${schema}; set local search_path = ${schema}; ${text}`,
  );
}
