import { execSync } from "node:child_process";

/** The command-line tests run the built program, so it must match the source. */
export default function setup() {
  execSync("npm run --silent build", { stdio: "inherit" });
}
