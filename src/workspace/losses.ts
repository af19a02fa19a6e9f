import { basename, dirname, join } from "node:path";
import { snapshotSchema } from "../database/migration/snapshot.js";
import { code, type Diagnostic } from "../diagnostics/diagnostic.js";
import { withNewNames } from "../diff/renames.js";
import { type AllowedDrops, reviewDifference } from "../migrate/losses.js";
import { type SchemaDifference, differenceFrom } from "../migrate/pairs.js";
import { indexedTable } from "../model/indexes.js";
import type { Server } from "../model/model.js";
import { layoutOf } from "../runtime/schema/layout.js";
import { parseExactJson } from "../runtime/values/json.js";
import { isInside, rootOf } from "../runtime/values/paths.js";
import type { Place } from "../spec/place.js";
import { Problems } from "../spec/problems.js";
import { exposuresOf } from "../surface/details.js";
import type { Base } from "./base.js";

/** `at` is the entity or field, as `--allow-drop` takes it. */
export type Loss = Diagnostic & { readonly at: string };

/**
 * Returns the data that a database at the base would lose when migrated to the spec, whether or not
 * `--allow-drop` permits it.
 */
export function lossesSince(base: Base, server: Server): Loss[] {
  const { entities, storage, file, name, place } = server;
  const layouts = new Map(entities.map((it) => [it, layoutOf(indexedTable(server, it))]));
  const losses = (storage.isManaged ? storage.types : []).flatMap((type) => {
    const folder = join(dirname(file), "migrations", name, type);
    const text = base.read(join(folder, "snapshot.json"));
    const { data: snapshot } = snapshotSchema.safeParse(parseExactJson(text ?? ""));
    if (!snapshot) return [];
    return [
      ...lossesIn(differenceFrom(snapshot.tables, layouts), place),
      ...base.migrationsAfter(folder).flatMap(allowedDropsIn),
      ...(base.commit ? [] : removedFields(base, server)),
    ];
  });
  // Each dialect has its own snapshot, and they all report the same losses.
  return losses
    .filter(({ at }, index) => losses.findIndex((it) => it.at === at) === index)
    .map((it) => ({
      ...it,
      code: "data-loss",
      hint: "back the database up before this is deployed",
    }));
}

/**
 * If the base is a surface file, the snapshot may be newer than it, so the fields that the surface
 * lists are compared.
 */
function removedFields({ surfaces }: Base, server: Server): Loss[] {
  const { name, entities, place } = server;
  const before = surfaces.get(name);
  if (!before) return [];
  const kept = new Map(entities.flatMap((it) => exposuresOf(it.name, it.table.fields)));
  const gone = Object.keys(withNewNames(before, server).details?.fields ?? {})
    .filter((it) => !kept.has(it))
    .map((it) => (entities.some((entity) => isInside(it, entity.name)) ? it : rootOf(it)));
  return gone
    .filter((at) => !gone.some((it) => isInside(at, it)))
    .map((at) => ({
      code: "data-loss",
      at,
      message: `${code(at)} is gone, and its stored values would be dropped`,
      location: place.at("entities").location,
    }));
}

/** The review checks permission by name, so each loss is found by denying only that name. */
function lossesIn(difference: SchemaDifference, place: Place): Loss[] {
  const review = (allowed: AllowedDrops) => {
    const problems = new Problems();
    reviewDifference(difference, place, { allowed, problems });
    return problems.diagnostics.filter((it) => it.code === "destructive-change");
  };
  const requested = new Set<string>();
  review({ includes: (name) => requested.add(name).has(name) });
  return [...requested].flatMap((at) =>
    review({ includes: (name) => name !== at }).map((it) => ({ ...it, at })),
  );
}

/** A field that one migration drops and the next adds again leaves no trace in the snapshot. */
function allowedDropsIn({ file, text }: { file: string; text: string }): Loss[] {
  return [...text.matchAll(/^-- allow-drop: (\S+)/gm)].map(([, at = ""]) => ({
    code: "data-loss",
    at,
    message: `the migration ${basename(file, ".sql")} drops stored values of ${code(at)}`,
    location: { file },
  }));
}
