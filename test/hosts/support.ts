import { compile } from "../../src/workspace/compile.js";
import { Disk } from "../../src/workspace/disk.js";
import { locate } from "../../src/workspace/project.js";
import { fixture, Project } from "../support/project.js";

/** A test project as the commands see it, with its first server. */
export async function located({ root }) {
  const project = locate({ cwd: root });
  const [[server, surface]] = (await compile(project, new Disk())).surfaces;
  return { project, server, surface };
}

export function hrProject(more = "") {
  return new Project({
    "specs/hr.yaml": fixture("specs/hr.yaml") + more,
    "specs/data/employees.csv": fixture("specs/data/employees.csv"),
  });
}
