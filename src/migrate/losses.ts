import { code } from "../diagnostics/diagnostic.js";
import { isRequired } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import { conversionOf, typeName } from "./conversions.js";
import { type Difference, hasNewKey, keptTables, type Pairing } from "./pairs.js";

/** The entities and fields whose stored values may be dropped. */
export type Allowed = Pick<readonly string[], "includes">;

interface Review {
  readonly allowed: Allowed;
  readonly problems: Problems;
}

function needsLeave(
  { allowed, problems }: Review,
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

function renaming(gone: string, newcomers: readonly string[]): string {
  const heir = newcomers.length === 1 ? code(newcomers.join()) : "its successor";
  return `if it was renamed, give ${heir} \`renamedFrom: ${gone}\``;
}

/** Reports each change that would lose stored values without leave, or could not be made at all. */
export function reviewDifference(difference: Difference, place: Place, review: Review): void {
  const newcomers = difference.tables.filter(({ old }) => !old).map(({ entity }) => entity.name);
  for (const name of Object.keys(difference.dropped)) {
    needsLeave(
      review,
      name,
      place.at("entities"),
      `the entity ${code(name)} is gone, and its records would be dropped`,
      renaming(name, newcomers),
    );
  }
  for (const table of keptTables(difference)) {
    const { entity, old } = table;
    const isReferred = keptTables(difference).some(({ pairs }) =>
      pairs.some((it) => it.old?.references?.table === old.name && it.next.references),
    );
    const keyChanges = table.pairs.some(
      ({ name, old: before, next }) =>
        entity.table.key.includes(name) &&
        before &&
        !["same", "widened"].includes(conversionOf(before, next, false)),
    );
    if (isReferred && (hasNewKey(table) || keyChanges)) {
      const hint = "remove the references in one migration, and bring them back in the next";
      review.problems.report(
        "impossible-change",
        entity.place.at("key"),
        `the key of ${code(entity.name)} cannot change while stored records refer to it`,
        hint,
      );
    }
    reviewColumns(table, entity.name, entity.place.at("fields"), false, review);
  }
}

function reviewColumns(
  { pairs, dropped }: Pairing,
  owner: string,
  place: Place,
  isInJson: boolean,
  review: Review,
): void {
  const newcomers = pairs.filter(({ old }) => !old).map(({ name }) => name);
  const gone = Object.keys(dropped).filter((name) => !review.allowed.includes(`${owner}.${name}`));
  for (const name of gone) {
    needsLeave(
      review,
      `${owner}.${name}`,
      place,
      `the field ${code(`${owner}.${name}`)} is gone, and its values would be dropped`,
      renaming(name, newcomers),
    );
  }
  for (const { name, field, old, next, parts } of pairs) {
    const target = `${owner}.${name}`;
    const conversion = old && conversionOf(old, next, isInJson);
    const needsDefault = (message: string) =>
      review.problems.report(
        "impossible-change",
        field.place.key,
        message,
        "give it a `default`, or make it optional",
      );
    if (!old) {
      // Beside a field that is gone, this is more likely its new name.
      if (isRequired(field) && gone.length === 0)
        needsDefault(
          `${code(target)} is new and required, and stored records have no value for it`,
        );
    } else if (conversion === "emptied" && isRequired(field)) {
      needsDefault(
        `${code(target)} was ${typeName(old)}, and its stored values cannot become ${typeName(next)}`,
      );
    } else if (conversion === "emptied" || conversion === "narrowed") {
      const lost =
        conversion === "emptied" ? "all its stored values" : "the stored values that do not fit";
      needsLeave(
        review,
        target,
        field.place.key,
        `${code(target)} changes from ${typeName(old)} to ${typeName(next)}, which drops ${lost}`,
      );
    } else if (old.optional && isRequired(field)) {
      if (isInJson)
        needsDefault(`${code(target)} becomes required, and stored objects may lack it`);
      else
        needsLeave(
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
