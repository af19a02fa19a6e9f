import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { fingerprintOf, packageFiles } from "../src/workspace/package-files.js";
import "./sqlite-helper.js";

// Builds the package mcpgen-runtime from src/runtime. Lint checks the types.

const folder = "packages/runtime";

rmSync(`${folder}/dist`, { recursive: true, force: true });
// An npx here would inherit the `--package` of an outer one, and wait for that one's lock.
const tsc = "node_modules/typescript/bin/tsc";
execFileSync(process.execPath, [tsc, "-p", folder, "--noCheck"], { stdio: "inherit" });
writeFileSync(`${folder}/dist/fingerprint`, fingerprintOf(packageFiles(folder, ["dist"])));
