import { existsSync, readFileSync } from "node:fs";
import { CannotRunError, type Diagnostic } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { databasesAmong } from "../../engines/storages.js";
import { printDraft } from "../../import/print.js";
import { digestOf, fromRecorded } from "../../import/update/digests.js";
import type { Finding } from "../../import/update/findings.js";
import { mergeSpecs } from "../../import/update/merge.js";
import {
  type ImportRecord,
  type LastImport,
  printRecord,
  readRecord,
  recordFileOf,
} from "../../import/update/record.js";
import { treeOf } from "../../import/update/tree.js";
import { YamlText } from "../../import/update/yaml-text.js";
import { loadSpec } from "../../spec/load.js";
import { Problems } from "../../spec/problems.js";
import { checkDatabase } from "../../workspace/databases.js";
import { Disk } from "../../workspace/disk.js";
import type { Project } from "../../workspace/project.js";
import { identify, type ImportOptions, loadSteps, notImported } from "../import-source.js";
import { asObstacle, compileChanged, lacksRoles, locate } from "./check.js";
import { draftAgain, withRows } from "./draft.js";
import { type FileChange, SpecFiles } from "./files.js";
import { optionsFor } from "./options.js";
import { labelOf, lastImportOf } from "./record.js";
import { bind, type Binding, engineOf, findSpec } from "./target.js";

export interface UpdateOptions extends ImportOptions {
  readonly out?: string | undefined;
  readonly add?: string[] | undefined;
}

export interface Update {
  readonly specFile: string;
  /** The changes to the spec's files. Absent if the user must first decide or correct something. */
  readonly changes?: readonly FileChange[];
  /** The change to the record, if it has one. */
  readonly record?: FileChange | undefined;
  readonly diagnostics: readonly Diagnostic[];
  readonly notes: readonly string[];
  readonly steps?: readonly string[];
}

/** Works out how to bring a spec in line with its source. Nothing is written yet. */
export async function planUpdate(
  given: string,
  flags: UpdateOptions,
  project: Project,
): Promise<Update> {
  const [disk, problems] = [new Disk(), new Problems()];
  const { source: identified, only } = await identify(given, flags, disk);
  const specFile = findSpec(identified, flags, project, disk);
  const spec = loadSpec(specFile, disk, problems);
  if (!spec || problems.failed) return { specFile, diagnostics: problems.diagnostics, notes: [] };
  const files = new SpecFiles(spec);
  const record = readRecord(specFile, disk);
  const binding = bind(identified, spec, record);
  const { source, label } = binding;
  const last = label === undefined ? undefined : record?.sources[label];
  const options = optionsFor({ ...flags, only }, last, spec, binding);
  const { draft, unmatched } = await draftAgain(source, specFile, options, last, disk);

  const [ours, theirs] = [files.tree, treeOf(draft.spec)];
  const ownComments = new Set([
    ...(record?.comments ?? []),
    ...new YamlText(printDraft(options.name, draft)).marks.map(({ text }) => text),
  ]);
  const newlyUnmatched = (patterns: readonly string[] = []) =>
    patterns.filter((it) => unmatched.includes(it) && !last?.unmatched?.includes(it));
  const merged = await withRows(source, options, (isFilled) =>
    mergeSpecs(
      { base: fromRecorded(last?.draft ?? {}, [ours, theirs]), ours, theirs },
      {
        hasBase: last !== undefined,
        isData: source.kind === "data",
        isFromSource: (name) => binding.entities.includes(name),
        isMoved: binding.isMoved,
        add: flags.add ?? [],
        absent: last?.absent ?? [],
        newlyUnmatched: {
          only: newlyUnmatched(options.only),
          exclude: newlyUnmatched(options.exclude),
        },
        isFilled,
      },
    ),
  );
  if (!merged.isRelated)
    throw new CannotRunError(
      `the source has nothing in common with ${portablePath(process.cwd(), specFile)}`,
      "check the source and `--out`",
    );
  const { notes } = merged;
  const { changes, obstacles } = files.changesFor(merged.spec, ownComments);
  const decisions = decisionsAmong(merged.findings, obstacles).map((it) => locate(it, spec));
  if (obstacles.length > 0) return { specFile, diagnostics: decisions, notes };
  const { spec: changed, server, errors } = await compileChanged(specFile, changes, disk);
  // Only the user can say who may use what they asked to add, and they need its text for that.
  const unrestricted = flags.add ? errors.filter(lacksRoles) : [];
  for (const error of errors.filter((it) => !unrestricted.includes(it)))
    decisions.push(asObstacle(error, changes, merged.removed));
  if (decisions.length > 0 || !changed || !server)
    return { specFile, diagnostics: decisions, notes };
  const located = merged.findings.map((it) => locate(it, changed));

  const next = lastImportOf(source, draft, options, { unmatched, absent: merged.absent });
  const sources = withImport(record, binding, next);
  const engine = databasesAmong(server.storage.types).find((it) => it === engineOf(source));
  const differences =
    source.kind === "database" && engine && errors.length === 0
      ? await checkDatabase(server, engine, source.location, { sources, comments: [] })
      : [];
  // The first release reported less of what a document says, and named fewer variables.
  const isNew = (text: string) =>
    last ? !last.shown?.includes(digestOf(text)) : source.kind === "openapi";
  const omissions = draft.omissions.filter(isNew).map(notImported);
  const wasLoaded = binding.entities.every(
    (name) => !treeOf(treeOf(ours["entities"])[name])["data"],
  );
  return {
    specFile,
    changes,
    record: recordChange(recordFileOf(specFile), printRecord(sources)),
    diagnostics: [...omissions, ...located, ...unrestricted, ...differences],
    notes,
    steps: [
      ...(draft.steps ?? []).filter(isNew),
      ...(wasLoaded ? [] : loadSteps(draft, server.name, project, source.location)),
    ],
  };
}

/** Returns what the user must decide. An obstacle is left out where the merge already asks. */
function decisionsAmong(findings: readonly Finding[], obstacles: readonly Finding[]): Finding[] {
  const asked = findings.filter((it) => it.code === "needs-decision");
  const paths = new Set(asked.map(({ path }) => path.join()));
  return [...asked, ...obstacles.filter(({ path }) => !paths.has(path.join()))];
}

/** Returns the record's sources with this import in place of the last. A data file may be renamed. */
function withImport(
  record: ImportRecord | undefined,
  { source, label }: Binding,
  next: LastImport,
): ImportRecord["sources"] {
  if (label === undefined) return { ...record?.sources, [labelOf(source)]: next };
  const nextLabel = source.kind === "data" ? labelOf(source) : label;
  return Object.fromEntries(
    Object.entries(record?.sources ?? {}).map(([key, it]) =>
      key === label ? [nextLabel, next] : [key, it],
    ),
  );
}

/** Git may have given the record CRLF line endings, which are no difference. */
function recordChange(file: string, text: string): FileChange | undefined {
  const before = existsSync(file) ? readFileSync(file) : undefined;
  const after = Buffer.from(before?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  return before?.equals(after) ? undefined : { file, before, after };
}
