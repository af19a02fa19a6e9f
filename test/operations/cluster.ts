import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { eventually, launch } from "../support/process.js";
import { fixture, repository, run, temporaryFolder } from "../support/project.js";

const nginx = "/usr/sbin/nginx";

/** In CI, a missing program is a failure. */
export const hasPrograms =
  process.env.CI !== undefined || (existsSync(nginx) && existsSync("/usr/lib/postgresql"));

/** A PostgreSQL of the test's own, which syncs its commits. */
export async function startDatabase() {
  // Not the usual folder with a space in its name: pg_ctl hands its options to a shell.
  const folder = mkdtempSync(join(tmpdir(), "mcpgen-postgres-"));
  const script = join(repository, "test/support/postgres-server.sh");
  onTestFinished(async () => {
    await run(script, ["stop", folder], {});
    rmSync(folder, { recursive: true });
  });
  async function control(command) {
    const result = await run(script, [command, folder], {});
    expect(result).toMatchObject({ status: 0 });
    return result.stdout.trim();
  }
  return { url: await control("start"), control };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** nginx, with the configuration that the manual gives, on ports of the test's own. */
export async function startProxy(replicaPorts, ownPort) {
  const [folder, port] = [temporaryFolder(), ownPort ?? (await freePort())];
  const ports = { 3001: replicaPorts[0], 3002: replicaPorts[1], 8080: port };
  const [, manual] = /^```nginx\n(.*?)^```$/ms.exec(fixture("docs/deployment.md"));
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const site = manual.replace(/(?<=127\.0\.0\.1:)\d+/g, (it) => ports[it]);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http { access_log off; ${paths.join(" ")} ${site} }`,
  );
  launch({ command: nginx, args: ["-p", folder, "-c", "nginx.conf", "-e", "stderr"] });
  const url = `http://127.0.0.1:${port}/mcp`;
  await eventually(() => fetch(url, { method: "OPTIONS" }));
  return { url };
}
