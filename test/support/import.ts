import { isAbsolute } from "node:path";
import { printDraft } from "../../src/import/print.js";
import { Disk } from "../../src/workspace/disk.js";

/** Runs an importer in this process, and writes its spec to the project's `specs/s.yaml`. */
export async function importInto(project, importer, source, options = {}) {
  const { only = [], exclude = [], ...rest } = options;
  const draft = await importer({
    source: isAbsolute(source) || source.includes("://") ? source : project.path(source),
    name: "s",
    specFile: project.path("specs/s.yaml"),
    write: false,
    tools: "typed",
    selection: { only, exclude },
    schema: undefined,
    sources: new Disk(),
    ...rest,
  });
  const yaml = printDraft("s", draft);
  project.write({ "specs/s.yaml": yaml });
  return { ...draft, yaml };
}
