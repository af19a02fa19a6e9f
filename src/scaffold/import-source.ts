import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { CannotRunError, code, type Diagnostic } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import type { Layout } from "../emit/paths.js";
import { shellWord } from "../emit/text.js";
import { isLongCsv } from "../import/data/size.js";
import type { Draft } from "../import/draft.js";
import { printDraft } from "../import/print.js";
import { draftOf, identifySource, type Source } from "../import/source.js";
import type { ToolStyle } from "../import/tool-styles.js";
import { nameError } from "../model/names.js";
import { splitSheet } from "../runtime/data/workbook/address.js";
import type { Sources } from "../spec/sources.js";
import { Disk } from "../workspace/disk.js";
import { packageManagerOf } from "../workspace/package-manager.js";
import { schemaComment } from "./spec-schema.js";
import type { StarterFiles } from "./starters.js";

export interface ImportOptions {
  readonly name?: string | undefined;
  readonly write?: boolean | undefined;
  readonly tools?: ToolStyle | undefined;
  readonly only?: string[] | undefined;
  readonly exclude?: string[] | undefined;
  readonly schema?: string | undefined;
  readonly encoding?: string | undefined;
}

export interface Destination extends Pick<Layout, "root" | "out"> {
  /** Default: `specs/<name>.yaml`. */
  readonly specFile?: string | undefined;
  /** Whether a data file from outside the project is copied into it, where CI can read it. */
  readonly copiesData: boolean;
}

export interface Imported extends StarterFiles {
  readonly source: Source;
  /** The options that the draft was made with. */
  readonly options: ImportOptions;
  readonly draft: Draft;
  readonly diagnostics: readonly Diagnostic[];
  readonly steps: readonly string[];
}

/** Returns the files for an imported source, with the spec first. Nothing is written yet. */
export async function importSource(
  given: string,
  options: ImportOptions,
  destination: Destination,
): Promise<Imported> {
  const { root, copiesData } = destination;
  const { write = false, tools, exclude = [], schema, encoding } = options;
  const disk = new Disk();
  const { source: identified, only } = await identify(given, options, disk);
  const { kind, location, name: defaultName } = identified;
  const { name = defaultName } = options;
  const problem = nameError("server", name);
  if (problem !== undefined)
    throw new CannotRunError(`${code(name)} is not a valid server name`, problem);
  const specFile = resolve(root, destination.specFile ?? `specs/${name}.yaml`);
  const isOutside =
    kind === "data" && portablePath(root, location).startsWith("../") && !isLongCsv(location, disk);
  const source =
    isOutside && copiesData ? join(dirname(specFile), "data", basename(location)) : location;
  const taken = [specFile, ...(source === location ? [] : [source])].find((file) =>
    existsSync(file),
  );
  if (taken !== undefined)
    throw new CannotRunError(
      `${relative(process.cwd(), taken)} exists, and is not overwritten`,
      `${taken === specFile && !copiesData ? "give `--update` to bring it in line with the source, " : ""}move it, or give another ${code(taken === specFile && destination.specFile ? "--out" : "--name")}`,
    );
  const sources: Sources = {
    read: (file, maxBytes) => disk.read(file === source ? location : file, maxBytes),
    glob: (pattern, folder) => disk.glob(pattern, folder),
  };
  const draft = await draftOf(kind, {
    source,
    name,
    specFile,
    write,
    tools,
    selection: { only, exclude },
    schema,
    encoding,
    sources,
  });
  const outside =
    source === location
      ? "The data file is outside the project, where CI cannot read it. Move it into the project, and update `data`."
      : `The server uses the copy at ${portablePath(root, source)}.`;
  return {
    server: name,
    source: identified,
    options: { ...options, only },
    draft,
    files: [
      [portablePath(root, specFile), schemaComment(root, specFile) + printDraft(name, draft)],
      ...(source === location
        ? []
        : [[portablePath(root, source), readFileSync(location)] as const]),
    ],
    diagnostics: draft.omissions.map(notImported),
    steps: [
      ...(draft.steps ?? []),
      ...(isOutside ? [outside] : []),
      ...loadSteps(draft, name, destination, location),
    ],
  };
}

/** Identifies the source that was typed. A sheet after a workbook's name counts as `--only`. */
export async function identify(
  given: string,
  { only = [], encoding }: ImportOptions,
  sources: Sources,
): Promise<{ source: Source; only: string[] }> {
  const { path, sheet } = splitSheet(given);
  const source = await identifySource(path, process.cwd(), sources);
  if (encoding !== undefined && source.kind !== "data")
    throw new CannotRunError("`--encoding` is for a data file");
  return { source, only: [...(sheet === undefined ? [] : [sheet]), ...only] };
}

export function notImported(omission: string): Diagnostic {
  return { code: "not-imported", message: omission.replace(/\.$/, "") };
}

/** Returns the step that fills the database from a file that is too large to be `data`. */
export function loadSteps(
  { toLoad }: Draft,
  server: string,
  { root, out }: Pick<Layout, "root" | "out">,
  location: string,
): string[] {
  if (!toLoad) return [];
  const { entity, encoding } = toLoad;
  const main = portablePath(root, join(out, server, "main.ts"));
  const flags = encoding === undefined ? [] : ["--encoding", encoding];
  const words = ["tsx", main, "load", entity, portablePath(root, location), ...flags];
  const command = [packageManagerOf(root).exec, ...words.map(shellWord)];
  return [
    `${code(basename(location))} is too large to be read at each start, so the database starts empty. Once the server is generated, fill it from the project's root:\n  ${command.join(" ")}`,
  ];
}
