import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { runtimeSource } from "../../src/scaffold/vendor.js";
import { fixture, temporaryFolder } from "../support/project.js";
import { expectAnswers } from "./examples.js";
import { cloneOfWorkingTree, freshClone, machineWith, nodeOf } from "./machine.js";

let clone;
beforeAll(async () => {
  clone = await cloneOfWorkingTree();
});

const gitUrl = () => `git+${pathToFileURL(clone).href}`;

const commonJsApp = {
  "package.json": '{ "name": "app", "scripts": { "start": "node index.js" } }',
  ".gitignore": "node_modules\n",
  "index.js": 'console.log(require("node:path").basename(__filename));',
  "mount.js": `import(process.argv[2]).then(async ({ openStore }) => {
    const { store, close } = await openStore({ storage: "memory" });
    require("node:assert").ok(await Object.values(store)[0].search({}));
    await close();
  });`,
};

/** Each way leaves the project in `parent`, as `app`. */
const ways = {
  async "a new project"({ succeed }, { from, template, parent }) {
    if (from === "a git URL")
      return succeed(
        parent,
        `npx --yes --package '${gitUrl()}' mcpgen init app --template ${template}`,
      );
    await succeed(clone, /^npm install --global .*/m.exec(fixture("README.md"))[0]);
    await succeed(parent, `mcpgen init app --template ${template}`);
    return succeed(parent, "npm uninstall --global mcpgen");
  },

  async "a CommonJS app"({ succeed }, { from, template, parent }) {
    const app = join(parent, "app");
    await succeed(parent, "mkdir app");
    for (const [name, text] of Object.entries(commonJsApp)) writeFileSync(join(app, name), text);
    if (from === "a tarball") await succeed(clone, `npm pack --pack-destination '${app}'`);
    const source = from === "a tarball" ? "./mcpgen-*.tgz" : `'${gitUrl()}'`;
    await succeed(app, `npm install --save-dev ${source}`);
    await succeed(app, `npx mcpgen init --template ${template}`);
    expect(await succeed(app, "npm start --silent")).toBe("index.js\n");
  },
};

// Every pair of a source, a Node and a kind of project.
test.for([
  { from: "a tarball", major: 20, into: "a new project", template: "hr" },
  { from: "a tarball", major: 24, into: "a CommonJS app", template: "seo" },
  { from: "a git URL", major: 20, into: "a CommonJS app", template: "booking" },
  { from: "a git URL", major: 24, into: "a new project", template: "helpdesk" },
])(
  "installed from $from on Node $major, mcpgen gives $into a server that outlives it",
  async ({ from, major, into, template }, { skip }) => {
    skip(!nodeOf(major) && !process.env.CI, `NODE_${major} is not set`);
    const machine = await machineWith(nodeOf(major));
    const { attempt, succeed } = machine;
    const parent = temporaryFolder();
    expect(await succeed(parent, "node --version")).toMatch(`v${major}.`);
    await ways[into](machine, { from, template, parent });

    // It is used from a fresh clone, as its CI would: nothing may lead back to where it was made.
    const app = await freshClone(machine, join(parent, "app"));
    const isNew = into === "a new project";
    const { dependencies, devDependencies } = JSON.parse(
      readFileSync(join(app, "package.json"), "utf8"),
    );
    expect(devDependencies.mcpgen.startsWith("file:vendor/")).toBe(isNew);
    // Both Nodes and both ways to install give the runtime the same name and the same bytes.
    const { range, file } = runtimeSource(temporaryFolder());
    expect(dependencies["mcpgen-runtime"]).toBe(range);
    expect(readFileSync(join(app, file[0])).equals(file[1])).toBe(true);
    await succeed(app, "npm ci");

    const script = (name) => `npm run ${isNew ? "" : "mcp:"}${name}`;
    await succeed(app, script("check"));
    const spec = join(app, `specs/${template}.yaml`);
    const text = readFileSync(spec, "utf8");
    writeFileSync(spec, text.replace("    fields:\n", "$&      remark: string?\n"));
    expect(await attempt(app, script("check"))).toMatchObject({ status: 1 });
    await succeed(app, script("generate"));
    await succeed(app, script("check"));
    await succeed(app, "npx mcpgen build");

    await succeed(app, "npm uninstall mcpgen");
    expect(existsSync(join(app, "node_modules/mcpgen"))).toBe(false);
    await succeed(app, script("typecheck"));
    await succeed(app, script("test"));

    await succeed(app, "npm ci --omit=dev");
    const isInstalled = (name) => existsSync(join(app, "node_modules", name));
    expect(["vitest", "pg", "ws", "jose"].filter(isInstalled)).toEqual(
      template === "helpdesk" ? ["jose"] : [],
    );
    if (!isNew) await succeed(app, `npx tsx mount.js ./generated/${template}/index.js`);
    rmSync(join(app, "generated"), { recursive: true });
    const bundle = join(app, `dist/${template}.mjs`);
    await expectAnswers[template]((...flags) => ({
      command: machine.node,
      args: [bundle, ...flags],
      cwd: "/",
    }));
    rmSync(app, { recursive: true });
  },
);
