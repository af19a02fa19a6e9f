import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { globSync } from "tinyglobby";

const cache = "node_modules/.cache/mcpgen-tests";
const settings = ["package.json", "package-lock.json", "tsconfig*.json", "scripts"];

function hashOf(patterns) {
  const hash = createHash("sha1");
  for (const file of globSync([...settings, ...patterns]).sort())
    hash.update(`\0${file}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

/** `files` names the output as well as the sources, so that a changed or deleted output is rebuilt. */
async function buildIfChanged(name, files, build) {
  const stamp = `${cache}/${name}.hash`;
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hashOf(files)) return;
  await build();
  mkdirSync(cache, { recursive: true });
  writeFileSync(stamp, hashOf(files));
}

/** The command-line tests run the built program, so it must match the source. Lint checks the types. */
export default async function setup() {
  await buildIfChanged(
    "runtime",
    ["src/runtime", "packages/runtime"],
    () => import("../../scripts/runtime.js"),
  );
  await buildIfChanged("cli", ["src", "workbench", "dist"], async () => {
    execSync("npx tsc -p tsconfig.build.json --noCheck", { stdio: "inherit" });
    await import("../../scripts/cli.js");
    await import("../../scripts/workbench.js");
  });
}
