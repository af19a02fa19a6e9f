import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { CannotRunError, code, type Diagnostic } from "../diagnostics/diagnostic.js";
import { portablePath } from "../diagnostics/paths.js";
import { printDraft } from "../import/print.js";
import { draftOf, identifySource } from "../import/source.js";
import type { ToolStyle } from "../import/tool-styles.js";
import { nameError } from "../model/names.js";
import type { Sources } from "../spec/sources.js";
import { Disk } from "../workspace/disk.js";
import { schemaComment, type StarterFiles } from "./starters.js";

export interface ImportOptions {
  readonly name?: string | undefined;
  readonly write?: boolean | undefined;
  readonly tools?: ToolStyle | undefined;
  readonly only?: string[] | undefined;
  readonly exclude?: string[] | undefined;
  readonly schema?: string | undefined;
}

export interface Destination {
  readonly root: string;
  /** Default: `specs/<name>.yaml`. */
  readonly specFile?: string | undefined;
  /** Whether a data file from outside the project is copied into it, where CI can read it. */
  readonly copiesData: boolean;
}

export interface Imported extends StarterFiles {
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
  const { write = false, tools, only = [], exclude = [], schema } = options;
  const disk = new Disk();
  const { kind, location, name: defaultName } = await identifySource(given, process.cwd(), disk);
  const { name = defaultName } = options;
  const problem = nameError("server", name);
  if (problem !== undefined)
    throw new CannotRunError(`${code(name)} is not a valid server name`, problem);
  const specFile = resolve(root, destination.specFile ?? `specs/${name}.yaml`);
  const isOutside = kind === "data" && portablePath(root, location).startsWith("../");
  const source =
    isOutside && copiesData ? join(dirname(specFile), "data", basename(location)) : location;
  const taken = [specFile, ...(source === location ? [] : [source])].find((file) =>
    existsSync(file),
  );
  if (taken !== undefined)
    throw new CannotRunError(
      `${relative(process.cwd(), taken)} exists, and is not overwritten`,
      `move it, or give another ${code(taken === specFile && destination.specFile ? "--out" : "--name")}`,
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
    sources,
  });
  const outside =
    source === location
      ? "The data file is outside the project, where CI cannot read it. Move it into the project, and update `data`."
      : `The server uses the copy at ${portablePath(root, source)}.`;
  return {
    server: name,
    files: [
      [
        portablePath(root, specFile),
        schemaComment(portablePath(dirname(specFile), root)) + printDraft(name, draft),
      ],
      ...(source === location
        ? []
        : [[portablePath(root, source), readFileSync(location)] as const]),
    ],
    diagnostics: draft.omissions.map((message) => ({
      code: "not-imported",
      message: message.replace(/\.$/, ""),
    })),
    steps: [...(draft.steps ?? []), ...(isOutside ? [outside] : [])],
  };
}
