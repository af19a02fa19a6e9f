import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import type { Engine } from "../../database/engine.js";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { embeddedEngine } from "../../engines/index.js";
import { engineOfUrl } from "../../engines/locations.js";
import type { Source } from "../../import/source.js";
import { type ImportRecord, readRecord } from "../../import/update/record.js";
import { textOf, textsOf, treeOf } from "../../import/update/tree.js";
import { isManaged } from "../../model/storage.js";
import { splitSheet } from "../../runtime/data/workbook/address.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Spec } from "../../spec/load.js";
import type { Sources } from "../../spec/sources.js";
import { readManifest } from "../../workspace/manifest.js";
import { defaultSpecs, type Project } from "../../workspace/project.js";
import { labelOf } from "./record.js";

const shown = (file: string) => portablePath(process.cwd(), file);

/** Returns the spec that the options name, or else the one that was imported from this source. */
export function findSpec(
  source: Source,
  { name, out }: { readonly name?: string | undefined; readonly out?: string | undefined },
  { root, out: generated }: Project,
  sources: Sources,
): string {
  const manifest = readManifest(generated);
  const listed = "code" in manifest ? [] : manifest.specs.map((it) => resolve(root, it));
  const all = [...new Set([...defaultSpecs(root, sources), ...listed])].filter(existsSync);
  const named = (it: string) =>
    [".yaml", ".yml"]
      .map((end) => resolve(root, "specs", it + end))
      .filter(existsSync)
      .slice(0, 1);
  const recorded = () =>
    all.filter((it) => Object.hasOwn(readRecord(it, sources)?.sources ?? {}, labelOf(source)));
  const given = out === undefined ? name && named(name) : [resolve(out)].filter(existsSync);
  const found = given || recorded();
  const [file, second] = given || found.length > 0 ? found : named(source.name);
  if (second !== undefined)
    throw new CannotRunError(
      `${joinList(found.map(shown), "and")} were all imported from this source`,
      "choose one with `--out`",
    );
  if (file !== undefined) return file;
  throw new CannotRunError(
    `there is no spec to update at ${out ?? relative(process.cwd(), resolve(root, "specs", `${name ?? source.name}.yaml`))}`,
    all.length > 0
      ? `name it with \`--out\`, such as ${code(`--out ${shown(all[0] ?? "")}`)}`
      : "leave out `--update` to write one",
  );
}

export function engineOf({ location }: Source): Engine {
  return engineOfUrl(location) ?? embeddedEngine;
}

/** Which part of a spec comes from a source. */
export interface Binding {
  /** The source to read, which is the project's copy if it has one. */
  readonly source: Source;
  /** The names of the entities that come from it. */
  readonly entities: readonly string[];
  /** Whether the file that the spec names has gone, so that the source takes its place. */
  readonly isMoved: boolean;
  /** Its label in the record, if it has been recorded. */
  readonly label: string | undefined;
}

/** Refuses a source that the spec does not describe. */
export function bind(source: Source, spec: Spec, record: ImportRecord | undefined): Binding {
  const file = spec.place.source.file;
  const labels = Object.keys(record?.sources ?? {}).filter(
    (it) => record?.sources[it]?.kind === source.kind,
  );
  const labelAmong = (others: readonly string[]) =>
    labels.find((it) => it === labelOf(source)) ?? (others.length === 1 ? others[0] : undefined);
  if (source.kind === "openapi")
    return { source, entities: [], isMoved: false, label: labelAmong(labels) };
  if (source.kind === "data") {
    const files = spec.entities.map(({ name, value: { data }, place }) => ({
      name,
      file: data && resolve(dirname(place.source.file), splitSheet(data).path),
    }));
    const inUse = files.flatMap((it) => (it.file && existsSync(it.file) ? basename(it.file) : []));
    const label = labelAmong(labels.filter((it) => !inUse.includes(it)));
    return { ...bindData(source, file, files, label), label };
  }
  if (isManaged(spec))
    throw new CannotRunError(
      `${shown(file)} does not have \`managed: false\`, so its database follows the spec`,
      "change the spec, and `generate` writes the migration",
    );
  const storage = treeOf(spec.top.storage);
  const engine = engineOf(source);
  if (
    source.kind === "database" &&
    !textsOf(storage["type"] ?? embeddedEngine.name).includes(engine.name)
  )
    throw new CannotRunError(
      `the source is ${engine.title}, which is not the storage of ${shown(file)}`,
      "change its `storage` first if the database has moved",
    );
  const path = textOf(storage["path"]);
  return {
    source,
    entities: spec.entities.map(({ name }) => name),
    isMoved:
      source.kind === "database" && path !== undefined && !existsSync(resolve(dirname(file), path)),
    label: labelAmong(labels),
  };
}

function bindData(
  source: Source,
  specFile: string,
  entities: readonly { name: string; file: string | undefined }[],
  label: string | undefined,
): Omit<Binding, "label"> {
  const reading = (file: string | undefined) =>
    entities.filter((it) => it.file === file).map(({ name }) => name);
  const bound = (location: string) => ({
    source: { ...source, location },
    entities: reading(location),
    isMoved: false,
  });
  if (reading(source.location).length > 0) return bound(source.location);
  const files = [...new Set(entities.flatMap(({ file }) => file ?? []))];
  const [only, second] = files;
  const old =
    files.find((it) => [label, labelOf(source)].includes(basename(it))) ??
    (second ? undefined : only);
  // A file that is too large to be `data` is loaded into an entity that names none.
  if (
    old === undefined ||
    (label !== undefined && basename(old) !== label && reading(undefined).length > 0)
  )
    return { source, entities: reading(undefined), isMoved: false };
  if (!existsSync(old)) return { source, entities: reading(old), isMoved: true };
  if (readFileSync(old).equals(readFileSync(source.location))) return bound(old);
  // The server may have written to its file, so that is not overwritten.
  throw new CannotRunError(
    `${shown(specFile)} serves ${shown(old)}, which differs from ${shown(source.location)}`,
    "copy the new file over that one or point `data` at it, and run this again",
  );
}
