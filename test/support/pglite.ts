import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { citext } from "@electric-sql/pglite/contrib/citext";
import { pg_trgm } from "@electric-sql/pglite/contrib/pg_trgm";
import { fixture, repository } from "./project.js";

const { version } = JSON.parse(fixture("node_modules/@electric-sql/pglite/package.json"));
const archive = join(repository, `node_modules/.cache/mcpgen-tests/pglite-${version}.tar`);

/** `initdb` takes most of PGlite's start-up time, so its result is kept between runs. */
async function emptyDataDirectory() {
  if (!existsSync(archive)) {
    const db = await PGlite.create();
    const dump = await db.dumpDataDir("none");
    await db.close();
    // Another worker may be reading or writing the archive too.
    const partial = `${archive}.${process.pid}`;
    mkdirSync(dirname(archive), { recursive: true });
    writeFileSync(partial, Buffer.from(await dump.arrayBuffer()));
    renameSync(partial, archive);
  }
  return new Blob([readFileSync(archive)]);
}

/** An empty PostgreSQL in this process, on a loopback port. */
export async function startPglite() {
  const db = await PGlite.create({
    loadDataDir: await emptyDataDirectory(),
    extensions: { pg_trgm, citext },
  });
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0, maxConnections: 100 });
  await server.start();
  return {
    url: `postgres://postgres@${server.getServerConn()}/postgres`,
    stop: () => server.stop().then(() => db.close()),
  };
}
