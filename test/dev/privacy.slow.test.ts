import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { lacksBrowser } from "../support/browser.js";
import { eventually } from "../support/process.js";
import { Project, temporaryFolder } from "../support/project.js";
import { expectText, running, usingBrowser } from "./running.js";
import { shop } from "./shop.js";

test("without the printed token the port gives nothing and does nothing", async () => {
  const [dev, other] = await Promise.all([running(shop()), running(shop())]);
  const { origin, pathname } = new URL(dev.url);
  const body = JSON.stringify({ tool: "update_product", input: { product_id: 1, stock: 99 } });
  const actions = ["call", "read", "prompt", "complete", "answer", "restart", "rehearse"];
  for (const start of ["/", new URL(other.url).pathname, `${pathname.slice(0, -2)}/`]) {
    const responses = await Promise.all([
      ...["", "events"].map((path) => fetch(origin + start + path)),
      ...actions.map((name) =>
        fetch(`${origin}${start}api/${name}`, { method: "POST", headers: { origin }, body }),
      ),
    ]);
    for (const response of responses) {
      expect([response.url, response.status]).toEqual([response.url, 403]);
      expect(await response.text()).not.toContain(pathname.slice(1, -1));
    }
  }
  expect(pathname).toMatch(/^\/[\da-f]{48}\/$/);
  const reply = await dev.post("call", { tool: "get_product", input: { product_id: 1 } });
  expect((await reply.json()).result.stock).toBe(0);
  const { headers } = await fetch(dev.url);
  expect([headers.get("set-cookie"), headers.get("referrer-policy")]).toEqual([
    null,
    "same-origin",
  ]);
});

describe.skipIf(lacksBrowser || process.platform !== "linux")("opening a browser", () => {
  const open = usingBrowser();

  test("the command line has a private file in place of the token, and that leads to the page", async () => {
    const { openBrowser } = await import("../../src/dev/browser.js");
    const project = shop({ "bin/xdg-open": '#!/bin/sh\nprintf %s "$*" > "$0.arguments"\n' });
    chmodSync(project.path("bin/xdg-open"), 0o755);
    const dev = await running(project);
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("PATH", project.path("bin") + delimiter + process.env.PATH);
    const folder = temporaryFolder();
    openBrowser(dev.url, folder);
    const file = join(folder, "open.html");
    await eventually(() => expect(project.read("bin/xdg-open.arguments")).toBe(file));
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const { page, header } = await open(dev);
    await page.goto(pathToFileURL(file).href);
    await expectText(header, "Running");
  });
});

test.each(["sqlite", "file"])("the copies of %s data are for their owner alone", async (type) => {
  const isFile = type === "file";
  const project = new Project({
    "specs/notes.json": '[{ "id": 1, "title": "secret" }]',
    "specs/notes.yaml": `mcpgen: 1
name: notes
storage: ${isFile ? "file" : "{ path: ../db/own.db, managed: false }"}
entities:
  note: { tools: [create], ${isFile ? "data: notes.json, " : ""}fields: { title: string } }
`,
  });
  mkdirSync(project.path("db"));
  new Sqlite(project.path("db/own.db"))
    .exec("create table notes (id integer primary key, title text not null)")
    .exec("insert into notes (title) values ('secret')")
    .close();
  const temporary = temporaryFolder();
  const dev = await running(project, [], { TMPDIR: temporary });
  await dev.post("call", { tool: "create_note", input: { title: "more" } });
  const paths = readdirSync(temporary, { recursive: true }).map((it) => join(temporary, it));
  const files = paths.filter((it) => statSync(it).isFile());
  expect(files.some((it) => readFileSync(it).includes("secret"))).toBe(true);
  expect(paths.filter((it) => statSync(it).mode & 0o077)).toEqual([]);
});

/** A process whose parent has gone may wait to be reaped, and runs no more. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

function descendantsOf(pid) {
  return readdirSync(`/proc/${pid}/task`)
    .flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    )
    .flatMap((child) => [Number(child), ...descendantsOf(child)]);
}

test.skipIf(process.platform !== "linux").each(["SIGKILL", "SIGINT"])(
  "after %s no process and no copy is left, though a handler spins and has a child",
  async (signal) => {
    const project = shop({
      "specs/shop.handlers.ts": `import { spawn } from "node:child_process";
        import { writeFileSync } from "node:fs";
        export const tools = {
          greet() {
            spawn("sleep", ["600"], { stdio: "ignore" });
            writeFileSync("spinning", "");
            for (;;);
          },
        };`,
    });
    const temporary = temporaryFolder();
    const dev = await running(project, [], { TMPDIR: temporary });
    dev.post("call", { tool: "greet", input: { name: "Ada" } }).catch(() => undefined);
    await eventually(() => expect(project.has("spinning")).toBe(true));
    const started = descendantsOf(dev.child.pid);
    onTestFinished(() => started.filter(isRunning).forEach((pid) => process.kill(pid, "SIGKILL")));
    expect(started.length).toBeGreaterThanOrEqual(2);

    dev.child.kill(signal);
    await eventually(() => expect(started.filter(isRunning)).toEqual([]));
    expect(readdirSync(temporary)).toEqual([]);
  },
);
