import { basename, dirname, extname } from "node:path";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { defaultEngine } from "../../engines/index.js";
import { formatByExtension, isWritable } from "../../model/data.js";
import { encodingNamed, knownEncodings } from "../../runtime/data/decode.js";
import { otherWorkbookAdvice, withSheet } from "../../runtime/data/workbook/address.js";
import type { Draft, ImportRequest } from "../draft.js";
import { entitySections } from "../entities.js";
import { EntityNames } from "../entity-names.js";
import { applySelection } from "../selection.js";
import { type Collection, collectionsOf } from "./collections.js";
import { entityOf, readCollection } from "./entity.js";
import { readDataFile } from "./file.js";
import { LongCsv } from "./long-csv.js";
import { sheetsOf } from "./sheets.js";
import { isLongCsv } from "./size.js";

/** Drafts a spec that serves a workbook, or a CSV, TSV, JSON, JSON Lines or YAML file. */
export async function importData(request: ImportRequest): Promise<Draft> {
  const { source, specFile, write, sources } = request;
  const advice = otherWorkbookAdvice(source);
  if (advice) throw new CannotRunError(`${basename(source)}: ${advice}`);
  const encoding = encodingOf(request);
  if (isLongCsv(source, sources)) return importLongCsv(request, encoding);
  const format = formatByExtension.get(extname(source).toLowerCase());
  const omissions: string[] = [];
  const collections =
    format === "workbook"
      ? sheetsOf(request, omissions)
      : selected(collectionsOf(readDataFile(source, sources, encoding), omissions), request);
  if (collections.length === 0) throw nothingSelected();

  const path = portablePath(dirname(specFile), source);
  const names = new EntityNames(collections.map(({ title }) => title));
  const inferred = collections.map((it) => {
    const read = readCollection(it, { ...names.claim(it.title), write });
    return entityOf(read, read.keys[0], { data: withSheet(path, it.content.sheet), encoding });
  });
  const isLive = !write || (format !== undefined && isWritable({ format, encoding }));
  const addedKey = inferred.find((it) => it.addedKey !== undefined)?.addedKey;
  const name = code(basename(source));
  const steps = isLive
    ? [
        `Writes change ${name} itself, so keep a copy or commit it first.`,
        ...(addedKey ? [`The first write adds ${code(addedKey)} to each record in it.`] : []),
      ]
    : [
        `The server copies ${name} into ${defaultEngine.title} at its first start. Writes go there, and later changes to the file are not read.`,
      ];
  return {
    spec: {
      storage: isLive ? "file" : defaultEngine.name,
      ...entitySections(
        inferred.map(({ entity }) => entity),
        request.tools,
      ),
    },
    omissions: [...omissions, ...inferred.flatMap((it) => it.omissions)],
    steps: write ? steps : [],
  };
}

async function importLongCsv(request: ImportRequest, encoding: string | undefined): Promise<Draft> {
  const file = new LongCsv(request.source, encoding);
  const omissions: string[] = [];
  const [sample] = selected([await file.sample(omissions)], request);
  if (!sample) throw nothingSelected();
  const names = new EntityNames([sample.title]).claim(sample.title);
  const read = readCollection(sample, { ...names, write: request.write });
  const inferred = entityOf(read, await file.verify(read.table, read.keys), {});
  return {
    spec: { storage: defaultEngine.name, ...entitySections([inferred.entity], request.tools) },
    omissions: [...omissions, ...inferred.omissions],
    toLoad: { entity: names.name, encoding },
  };
}

/** Returns the standard name of the file's encoding, or undefined for UTF-8. */
function encodingOf({ encoding = "utf-8" }: ImportRequest): string | undefined {
  const name = encodingNamed(encoding);
  if (name === undefined)
    throw new CannotRunError(`${code(encoding)} is not an encoding`, knownEncodings);
  return name === "utf-8" ? undefined : name;
}

function selected(all: Collection[], { selection }: ImportRequest): Collection[] {
  return applySelection(all, selection, "list", (it) => [it.list ?? it.title]);
}

function nothingSelected(): CannotRunError {
  return new CannotRunError("`--exclude` leaves no records to import");
}
