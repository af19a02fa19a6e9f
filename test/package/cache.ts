import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The package managers' cache starts empty, serves all the files of a run, and goes with it. */
export default function setup(project) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "mcpgen cache ")));
  project.provide("packageCache", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
