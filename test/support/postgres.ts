import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { citext } from "@electric-sql/pglite/contrib/citext";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import pg from "pg";
import { afterAll } from "vitest";
import { temporaryFolder } from "./project.js";

/** Set where a real server is there to test on. CI has one. */
export const realPostgres = process.env.MCP_TEST_POSTGRES_URL;

const stops = [];
afterAll(async () => {
  for (const stop of stops) await stop();
});

async function startPglite() {
  const db = await PGlite.create({ extensions: { pg_trgm, citext } });
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0, maxConnections: 100 });
  await server.start();
  stops.push(
    () => server.stop(),
    () => db.close(),
  );
  return `postgres://postgres@${server.getServerConn()}/postgres`;
}

let url;

/** PGlite has one session for all connections, so a test uses one store at a time. */
export function postgresUrl() {
  return (url ??= realPostgres ?? startPglite());
}

/** The URL of an empty database that nothing else uses. */
export async function freshDatabase() {
  if (!realPostgres) return startPglite();
  const name = `test_${randomUUID().slice(-12)}`;
  await runSql(realPostgres, `create database ${name}`);
  stops.push(() => runSql(realPostgres, `drop database ${name} with (force)`));
  return realPostgres.replace(/(?<=\/\/[^/]*\/)[^?]*/, name);
}

/** Options for a store that nothing else uses. Opening it again finds the same records. */
export async function freshStore(storage) {
  const scratch = temporaryFolder();
  return { storage, scratch, database: storage === "postgres" ? await postgresUrl() : undefined };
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
