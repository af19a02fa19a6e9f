import { dirname, join } from "node:path";
import { structuredPatch } from "diff";
import { hasErrors } from "../diagnostics/diagnostic.js";
import { printable } from "../diagnostics/frame.js";
import { portablePath } from "../diagnostics/paths.js";
import { decode } from "../runtime/data/decode.js";
import { joinList } from "../runtime/text/wording.js";
import { type FileChange, writeChanges } from "../scaffold/update/files.js";
import { planUpdate, type UpdateOptions } from "../scaffold/update/plan.js";
import { hunkLines } from "../workspace/drift.js";
import { locate } from "../workspace/project.js";
import { generateCommand } from "./generate-command.js";
import type { Format } from "./options.js";
import { errorCount, print } from "./report.js";

export interface Options extends UpdateOptions {
  readonly source: string;
  readonly dryRun?: boolean | undefined;
  readonly format: Format;
}

const shown = (file: string) => portablePath(process.cwd(), file);

export async function update({ source, format, dryRun, ...options }: Options): Promise<number> {
  const project = locate({ cwd: process.cwd() });
  const planned = await planUpdate(source, options, project);
  const { specFile, changes, record, diagnostics, notes, steps = [] } = planned;
  const spec = shown(specFile);
  if (!changes)
    return print(format, {
      diagnostics,
      summary: printable(
        [
          ...(notes.length > 0 ? ["The update found:", ...notes.map((it) => `  ${it}`)] : []),
          `${spec} is unchanged. Settle ${errorCount(diagnostics)}, and run this again.`,
        ].join("\n"),
      ),
      details: { written: [], diff: "", notes, steps },
    });

  // The record is written last. If that fails, the next update finds the spec already changed.
  const all = dryRun ? [] : [...changes, ...(record ? [record] : [])];
  writeChanges(all);
  const written = all.map(({ file }) => shown(file));
  const diff = changes.map(diffOf).join("");
  const isDefault = dirname(specFile) === join(project.root, "specs");
  const command = generateCommand(project, { specs: isDefault ? [] : [spec] });
  const verdict = [
    changes.length === 0 && `${spec} needs no change.`,
    changes.length > 0 && dryRun && "Nothing is written, because of --dry-run.",
    written.length > 0 && `Wrote ${joinList(written, "and")}.`,
    ...steps,
    hasErrors(diagnostics) && `Settle ${errorCount(diagnostics)} that the update could not.`,
    changes.length > 0 && !dryRun && `Read the diff, and run: ${command}`,
  ];
  if (format !== "json" && diff !== "") console.log(printable(diff));
  return print(format, {
    diagnostics,
    summary: printable([...notes, ...verdict.filter(Boolean)].join("\n")),
    details: { written, diff, notes, steps },
  });
}

function diffOf({ file, before = Buffer.of(), after }: FileChange): string {
  const patch = structuredPatch("", "", decode(before).text, decode(after).text, "", "", {
    context: 3,
  });
  return [`--- ${shown(file)}`, `+++ ${shown(file)}`, ...hunkLines(patch), ""].join("\n");
}
