import { cpSync, existsSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

// Every scratch project has its own copy of the runtime, and compiling each takes much of the tests'
// time. Code that a test imports gets one copy for all. A server in a process of its own uses its project's.

const repository = fileURLToPath(new URL("../..", import.meta.url));
const shared = join(repository, ".data/test-runtime");
const inScratchProject = /[\\/]mcpgen test [^\\/]+[\\/]generated[\\/]_runtime[\\/](.*)\.[jt]s$/;

export function copySharedRuntime() {
  rmSync(shared, { recursive: true, force: true });
  cpSync(join(repository, "src/runtime"), shared, { recursive: true });
}

export const sharedRuntime = {
  name: "shared runtime",
  enforce: "pre",
  resolveId(id, importer) {
    const file = id.startsWith(".") && importer ? resolve(dirname(importer), id) : id;
    const [, module] = inScratchProject.exec(file) ?? [];
    return module && existsSync(file.replace(/js$/, "ts")) ? join(shared, `${module}.ts`) : null;
  },
};
