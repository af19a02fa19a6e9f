import { hasNewKey, keptTables } from "../database/migration/changes.js";
import { code } from "../diagnostics/diagnostic.js";
import { isRequired, isSetByLocalClock } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { typeName } from "./conversions.js";
import type { AllowedDrops, SchemaDifference, Pairing } from "./pairs.js";
import { losesSoftDelete } from "./rules.js";

export type { AllowedDrops };

interface ReviewContext {
  readonly allowed: AllowedDrops;
  readonly problems: Problems;
}

function requireAllowDrop(
  { allowed, problems }: ReviewContext,
  target: string,
  place: Place,
  message: string,
  alternative?: string,
): void {
  if (allowed.includes(target)) return;
  problems.report(
    "destructive-change",
    place,
    message,
    `${alternative ? `${alternative}; otherwise ` : ""}run \`mcpgen generate --allow-drop ${target}\``,
  );
}

function renameHint(gone: string, added: readonly string[]): string {
  const successor = added.length === 1 ? code(added.join()) : "its successor";
  return `if it was renamed, give ${successor} \`renamedFrom: ${gone}\``;
}

function keepHint(replaced: string): string {
  return `if they have a new name, give it \`renamedFrom: ${replaced}\``;
}

function reportAmbiguities(
  { ambiguities }: Pick<Pairing, "ambiguities">,
  { problems }: ReviewContext,
): void {
  for (const { place, message, hint } of ambiguities)
    problems.report("impossible-change", place, message, hint);
}

/**
 * Reports each change that would lose stored values without `--allow-drop`, or that is impossible.
 */
export function reviewDifference(
  difference: SchemaDifference,
  place: Place,
  review: ReviewContext,
): void {
  reportAmbiguities(difference, review);
  const added = difference.tables.filter(({ old }) => !old).map(({ entity }) => entity.name);
  for (const name of Object.keys(difference.dropped)) {
    const isReplaced = difference.tables.some(({ entity }) => entity.name === name);
    requireAllowDrop(
      review,
      name,
      place.at("entities"),
      `the entity ${code(name)} ${isReplaced ? "gets another's records, and its own" : "is gone, and its records"} would be dropped`,
      isReplaced ? keepHint(name) : renameHint(name, added),
    );
  }
  for (const table of keptTables(difference)) {
    const { entity, old } = table;
    const isReferred = keptTables(difference).some(({ pairs }) =>
      pairs.some(
        (it) => it.old?.references?.table === old.name && it.next.references && !it.isRetargeted,
      ),
    );
    const keyChanges = table.pairs.some(
      ({ name, conversion }) =>
        entity.table.key.includes(name) &&
        conversion !== undefined &&
        !["same", "widened"].includes(conversion),
    );
    if (isReferred && (hasNewKey(table) || keyChanges)) {
      const hint =
        "make the references plain fields first; then add new ones, and fill them in their migration";
      review.problems.report(
        "impossible-change",
        entity.place.at("key"),
        `the key of ${code(entity.name)} cannot change while stored records refer to it`,
        hint,
      );
    }
    if (losesSoftDelete(table))
      requireAllowDrop(
        review,
        `${entity.name}.${old.softDelete}`,
        entity.place.at("softDelete").key,
        `${code(old.softDelete ?? "")} no longer marks the deleted records of ${code(entity.name)}, so they would be removed for good`,
        "restore those that you want first",
      );
    reviewColumns(table, entity.name, entity.place.at("fields"), false, review);
  }
}

function reviewColumns(
  { pairs, dropped, ambiguities }: Pairing,
  owner: string,
  place: Place,
  isInJson: boolean,
  review: ReviewContext,
): void {
  reportAmbiguities({ ambiguities }, review);
  const added = pairs.filter(({ old }) => !old).map(({ name }) => name);
  const gone = Object.keys(dropped).filter((name) => !review.allowed.includes(`${owner}.${name}`));
  for (const name of gone) {
    const isReplaced = pairs.some((it) => it.name === name);
    requireAllowDrop(
      review,
      `${owner}.${name}`,
      place,
      `the field ${code(`${owner}.${name}`)} ${isReplaced ? "gets another's values, and its own" : "is gone, and its values"} would be dropped`,
      isReplaced ? keepHint(name) : renameHint(name, added),
    );
  }
  for (const { name, field, old, next, parts, conversion, isRetargeted } of pairs) {
    const target = `${owner}.${name}`;
    // A migration has no clock in the spec's time zone.
    const lacksBackfill = isRequired(field) || (isSetByLocalClock(field) && !field.optional);
    const needsDefault = (message: string) =>
      review.problems.report(
        "impossible-change",
        field.place.key,
        message,
        field.auto ? "make it optional" : "give it a `default`, or make it optional",
      );
    if (!old) {
      // If another field was removed, this one is more likely its new name.
      if (lacksBackfill && gone.length === 0)
        needsDefault(
          `${code(target)} is new and required, and stored records have no value for it`,
        );
    } else if (isRetargeted) {
      const outcome = lacksBackfill
        ? ", and as it is required, the migration fails where there are records"
        : "";
      requireAllowDrop(
        review,
        target,
        field.place.key,
        `${code(target)} refers to another entity now, which drops all its stored values${outcome}`,
        "if that entity was renamed, give it `renamedFrom`",
      );
    } else if (conversion === "emptied" && lacksBackfill) {
      needsDefault(
        `${code(target)} was ${typeName(old)}, and its stored values cannot become ${typeName(next)}`,
      );
    } else if (conversion === "emptied" || conversion === "narrowed") {
      const lost =
        conversion === "emptied" ? "all its stored values" : "the stored values that do not fit";
      requireAllowDrop(
        review,
        target,
        field.place.key,
        `${code(target)} changes from ${typeName(old)} to ${typeName(next)}, which drops ${lost}`,
      );
    } else if (old.optional && lacksBackfill) {
      if (isInJson)
        needsDefault(`${code(target)} becomes required, and stored objects may lack it`);
      else
        requireAllowDrop(
          review,
          target,
          field.place.key,
          `${code(target)} becomes required, and the migration fails where a record lacks it`,
          "give it a `default` for those",
        );
    }
    reviewColumns(parts, target, field.place.at("fields"), true, review);
  }
}
