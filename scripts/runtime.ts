import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import "./sqlite-helper.js";

// Builds the package mcpgen-runtime from src/runtime. Lint checks the types.

const folder = "packages/runtime";

rmSync(`${folder}/dist`, { recursive: true, force: true });
execSync(`npx tsc -p ${folder} --noCheck`, { stdio: "inherit" });
