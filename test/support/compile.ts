import { resolve } from "node:path";
import { sortDiagnostics } from "../../src/diagnostics/diagnostic.js";
import { asJson } from "../../src/diagnostics/print.js";
import { resolveServer } from "../../src/model/server.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { surfaceOf } from "../../src/surface/surface.js";
import { build } from "../../src/workspace/build.js";
import { Disk } from "../../src/workspace/disk.js";
import { locate } from "../../src/workspace/project.js";
import { Project } from "./project.js";

/** Compiles `specs/s.yaml` in memory. Each finding reads `line:column code: message; hint`. */
export async function compile(spec, others = {}) {
  const project = new Project({ "specs/s.yaml": spec, ...others });
  const { diagnostics, output } = await build(locate({ cwd: project.root }), new Disk());
  const reports = diagnostics.map((it) => asJson(it, project.path("specs")));
  const findings = reports.map(({ file, line, column, code, message, hint }) => {
    const place = [file === "s.yaml" ? undefined : file, line, column].filter(Boolean).join(":");
    return `${place} ${code}: ${[message, hint].filter(Boolean).join("; ")}`.trim();
  });
  const surface = output && JSON.parse(output.files.get("s/surface.json"));
  const tools = surface && Object.fromEntries(surface.tools.map((tool) => [tool.name, tool]));
  return { findings, reports, files: output?.files, surface, tools };
}

/** A spec as far as its surface, without a disk. It has no `server` if it has an error. A report needs `parse`. */
export function designed(spec, others = {}, parse) {
  const files = new Map(
    Object.entries({ "s.yaml": spec, ...others }).map(([name, text]) => [
      resolve("/nowhere", name),
      text,
    ]),
  );
  const sources = {
    read: (file) =>
      files.has(file)
        ? Buffer.from(files.get(file))
        : { code: "unreadable-file", reason: "does not exist" },
    glob: () => [],
  };
  const problems = new Problems();
  const loaded = loadSpec(resolve("/nowhere/s.yaml"), sources, problems);
  const resolved = loaded && resolveServer(loaded, sources, problems, parse);
  const described = resolved && surfaceOf(resolved, problems);
  const surfaces = new Map(problems.failed ? [] : [[resolved, described]]);
  const [[server, surface] = []] = surfaces;
  return { diagnostics: sortDiagnostics(problems.diagnostics), surfaces, server, surface };
}

export const head = "mcpgen: 1\nname: s\n";

/** A spec with the entity `item`, whose first field is on line 6. */
export function withFields(fields, rest = "") {
  return `${head}entities:\n  item:\n    fields:\n${fields.replace(/^/gm, "      ")}\n${rest}`;
}
