import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { importSource } from "../scaffold/import-source.js";
import { writeFirstRecord } from "../scaffold/update/record.js";
import { locate } from "../workspace/project.js";
import { generateCommand } from "./generate-command.js";
import type { Options } from "./import-update.js";
import { print } from "./report.js";

export async function run(
  given: Options & { readonly update?: boolean | undefined },
): Promise<number> {
  if (given.update) return (await import("./import-update.js")).update(given);
  const { source, out, format, ...options } = given;
  const project = locate({ cwd: process.cwd() });
  const { root } = project;
  const destination = { root, out: project.out, specFile: out && resolve(out), copiesData: false };
  const imported = await importSource(source, options, destination);
  const { files, diagnostics, steps } = imported;
  const written = files.map(([path, content]) => {
    const file = resolve(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { flag: "wx" });
    return relative(process.cwd(), file);
  });
  const record = relative(process.cwd(), resolve(root, writeFirstRecord(root, imported)));
  const summary = [
    `Wrote ${written.join()}. Commit ${record} with it, for \`import --update\`.`,
    ...steps,
    `Read the spec, and run: ${generateCommand(project, { specs: out === undefined ? [] : written })}`,
  ];
  return print(format, {
    diagnostics,
    summary: summary.join("\n"),
    details: { written, record, steps },
  });
}
