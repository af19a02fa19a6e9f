import { code } from "../diagnostics/diagnostic.js";
import { isInstant } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntityTable, SpecFields } from "./model.js";
import { type FieldCheck, fieldOf, rejectNested, resolvePath } from "./paths.js";

/** Hides the `softDelete` field, because it is empty in every record that a caller sees. */
export function withSoftDelete(
  fields: SpecFields,
  name: string,
  place: Place,
  problems: Problems,
): SpecFields | undefined {
  const rejectUnfit: FieldCheck = (it) =>
    isInstant(it) && it.optional && !it.list && it.default === undefined && !it.unique && !it.auto
      ? undefined
      : "cannot mark a record as deleted; declare it as `datetime?`";
  const field = resolvePath({ fields }, name, place, problems, rejectNested, rejectUnfit);
  return field && { ...fields, [name]: { ...field, hidden: true } };
}

/** A cascade between a soft and a hard delete would lose records that a restore should bring back. */
export function checkSoftDeletes(table: EntityTable, place: Place, problems: Problems): void {
  if (table.softDelete !== undefined && table.key.length === 0)
    problems.report(
      "invalid-value",
      place.at("softDelete").key,
      "an entity without a key has no delete",
    );
  for (const name of Object.keys(table.fields)) {
    const { ref, place: at } = fieldOf(table, name);
    const parent = ref?.table();
    if (ref?.onDelete !== "cascade" || !parent) continue;
    if ((parent.softDelete === undefined) === (table.softDelete === undefined)) continue;
    const [soft, hard] = parent.softDelete === undefined ? [table, parent] : [parent, table];
    problems.report(
      "invalid-field",
      at.at("onDelete"),
      `${code(soft.entity)} has \`softDelete\` and ${code(hard.entity)} has not, so this cascade would remove records for good`,
      `give ${code(hard.entity)} \`softDelete\` too, or choose \`restrict\``,
    );
  }
}
