import { execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { fingerprintOf, packageFiles } from "../src/workspace/package-files.js";
import "./sqlite-helper.js";

// Builds the package mcpgen-runtime from src/runtime. Lint checks the types.

const folder = "packages/runtime";

rmSync(`${folder}/dist`, { recursive: true, force: true });
execSync(`npx tsc -p ${folder} --noCheck`, { stdio: "inherit" });
writeFileSync(`${folder}/dist/fingerprint`, fingerprintOf(packageFiles(folder, ["dist"])));
