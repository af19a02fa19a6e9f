import { execSync } from "node:child_process";

/** The command-line tests run the built program, so it must match the source. Lint checks the types. */
export default async function setup() {
  await import("../../scripts/runtime.js");
  execSync("npx tsc -p tsconfig.build.json --noCheck", { stdio: "inherit" });
  await import("../../scripts/cli.js");
  await import("../../scripts/workbench.js");
}
