import { dirname } from "node:path";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { defaultEngine } from "../../engines/index.js";
import type { Draft, ImportRequest } from "../draft.js";
import { entitySections } from "../entities.js";
import { EntityNames } from "../entity-names.js";
import { applySelection } from "../selection.js";
import { collectionsOf } from "./collections.js";
import { entityOf } from "./entity.js";
import { DataFile } from "./file.js";

/** Drafts a spec that serves a CSV, TSV, JSON, JSON Lines or YAML file. */
export async function importData(request: ImportRequest): Promise<Draft> {
  const { source, specFile, write, selection, sources } = request;
  const file = new DataFile(source, sources);
  const omissions: string[] = [];
  const collections = applySelection(collectionsOf(file, omissions), selection, "list", (it) => [
    it.list ?? it.title,
  ]);
  if (collections.length === 0) throw new CannotRunError("`--exclude` leaves no records to import");

  const data = portablePath(dirname(specFile), source);
  const names = new EntityNames(collections.map(({ title }) => title));
  const inferred = collections.map((it) =>
    entityOf(it, file, { ...names.claim(it.title), data, write }),
  );
  const isLive = !write || file.format === "json" || file.format === "jsonLines";
  const addedKey = inferred.find((it) => it.addedKey !== undefined)?.addedKey;
  const name = code(file.name);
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
