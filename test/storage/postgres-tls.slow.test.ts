import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { importDatabase } from "../../src/import/database/database.js";
import { importInto } from "../support/import.js";
import { hasPostgresPrograms, startCluster } from "../support/postgres-cluster.js";
import { runSql } from "../support/postgres.js";
import { Project, run } from "../support/project.js";
import { serve } from "../support/server.js";

const spec = `
mcpgen: 1
name: s
storage: { type: postgres, managed: false }
entities:
  link:
    key: []
    fields: { ssl: boolean }
`;

const isEncrypted = "select ssl from pg_stat_ssl where pid = pg_backend_pid()";

describe.skipIf(!hasPostgresPrograms)("with a private certificate for localhost", () => {
  let folder, port, project;
  beforeAll(async () => {
    const cluster = await startCluster();
    folder = cluster.folder;
    await runSql(
      cluster.url,
      `create view links as ${isEncrypted}; grant select on links to public;
      create role tls_only login; create role plain_only login; create role holder login`,
    );
    const { uid, gid } = statSync(folder);
    for (const name of ["localhost", "holder"]) {
      const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.crt`;
      execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "pipe" });
      chmodSync(join(folder, `${name}.key`), 0o600);
    }
    chownSync(join(folder, "localhost.key"), uid, gid);
    writeFileSync(
      join(folder, "data/pg_hba.conf"),
      `local all all trust
      host all postgres 127.0.0.1/32 trust
      hostssl all tls_only 127.0.0.1/32 trust
      hostnossl all plain_only 127.0.0.1/32 trust
      hostssl all holder 127.0.0.1/32 cert\n`,
    );
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    port = probe.address().port;
    await once(probe.close(), "close");
    const files = `-c ssl_cert_file=${folder}/localhost.crt -c ssl_key_file=${folder}/localhost.key -c ssl_ca_file=${folder}/holder.crt`;
    await cluster.control("restart", `-p ${port} -c listen_addresses=127.0.0.1 -c ssl=on ${files}`);
    project = await new Project({ "specs/s.yaml": spec }).generate();
  });
  afterEach(() => void vi.unstubAllEnvs());

  const own = "sslrootcert=FOLDER/localhost.crt";
  const other = "sslrootcert=FOLDER/holder.crt";
  test.for<[string, string, string, Record<string, string>?]>([
    ["postgres@localhost", "", "encrypted"],
    ["postgres@localhost", "sslmode=disable", "plain"],
    ["postgres@localhost", "sslmode=allow", "plain"],
    ["tls_only@localhost", "sslmode=allow", "encrypted"],
    ["postgres@localhost", "sslmode=prefer", "encrypted"],
    ["plain_only@localhost", "sslmode=prefer", "plain"],
    ["postgres@localhost", "sslmode=require", "encrypted"],
    ["plain_only@localhost", "sslmode=require", "refused"],
    ["postgres@127.0.0.1", `sslmode=require&${own}`, "encrypted"],
    ["postgres@localhost", `sslmode=require&${other}`, "refused"],
    ["postgres@127.0.0.1", `sslmode=verify-ca&${own}`, "encrypted"],
    ["postgres@localhost", `sslmode=verify-ca&${other}`, "refused"],
    ["postgres@localhost", "sslmode=verify-ca", "refused"],
    ["postgres@localhost", `sslmode=verify-full&${own}`, "encrypted"],
    ["postgres@127.0.0.1", `sslmode=verify-full&${own}`, "refused"],
    ["postgres@localhost", "sslmode=verify-full", "refused"],
    ["postgres@localhost", "sslmode=requier", "refused"],
    [
      "holder@localhost",
      "sslmode=require&sslcert=FOLDER/holder.crt&sslkey=FOLDER/holder.key",
      "encrypted",
    ],
    ["holder@localhost", "sslmode=require", "refused"],
    ["postgres@localhost", "host=FOLDER&sslmode=require", "plain"],
    ["tls_only@localhost", "", "encrypted", { PGSSLMODE: "require" }],
    ["postgres@localhost", "sslmode=disable", "plain", { PGSSLMODE: "require" }],
    [
      "postgres@127.0.0.1",
      "",
      "encrypted",
      { PGSSLMODE: "verify-ca", PGSSLROOTCERT: "FOLDER/localhost.crt" },
    ],
  ])("%s?%s is %s, as in psql (case %#)", async ([who, query, expected, env = {}]) => {
    vi.stubEnv("HOME", folder);
    for (const [name, value] of Object.entries(env))
      vi.stubEnv(name, value.replace("FOLDER", folder));
    const database = `postgres://${who}:${port}/postgres?${query.replaceAll("FOLDER", folder)}`;

    const { stdout } = await run("psql", [database, "-XAtc", isEncrypted], {});
    const psql = { t: "encrypted", f: "plain" }[stdout.trim()] ?? "refused";
    const server = await serve(project, "s", { storage: "postgres", database }).then(
      async (it) => ((await it.all("search_links"))[0].ssl ? "encrypted" : "plain"),
      () => "refused",
    );
    const isImported = await importInto(new Project(), importDatabase, database).then(
      () => true,
      () => false,
    );
    expect({ psql, server, isImported }).toEqual({
      psql: expected,
      server: expected,
      isImported: expected !== "refused",
    });
  });
});
