import { isSettable } from "../model/tools/arguments.js";
import { looksSecret } from "../naming/secrets.js";
import { mapFields } from "../runtime/values/field.js";
import { Commented } from "./draft.js";
import type { DraftField, DraftFields } from "./fields.js";

/**
 * Hides fields that look like secrets. `canBeOptional` says whether a record can do without such a
 * value.
 */
export function hideSecrets(
  field: DraftField,
  name: string,
  canBeOptional: (field: DraftField) => boolean,
): DraftField {
  const shown: DraftField = field.fields
    ? {
        ...field,
        fields: mapFields(field.fields, (part, it) => hideSecrets(part, it, canBeOptional)),
      }
    : looksSecret(name, field)
      ? { ...field, hidden: true, comment: "Hidden from callers, because it looks like a secret." }
      : field;
  return cannotBeFilled(shown) && canBeOptional(shown) ? { ...shown, optional: true } : shown;
}

/** Whether the field is required, but neither a caller nor the server gives it a value. */
function cannotBeFilled(field: DraftField): boolean {
  return !isSettable(field) && !field.optional && !field.auto && field.default === undefined;
}

function hasUnfillablePart(field: DraftField): boolean {
  return isSettable(field)
    ? Object.values(field.fields ?? {}).some(hasUnfillablePart)
    : cannotBeFilled(field);
}

/** An update replaces a whole list, so it cannot change one with parts that callers cannot send. */
function isChangeable(field: DraftField): boolean {
  const isWhole = ({ fields = {} }: DraftField): boolean =>
    Object.values(fields).every((part) => isSettable(part) && isWhole(part));
  const parts = Object.values(field.fields ?? {}).filter(isSettable);
  return isSettable(field) && (field.list ? isWhole(field) : parts.every(isChangeable));
}

/** Overrides `tools` if one of them could never succeed. */
export function possibleTools(
  kinds: readonly unknown[],
  fields: DraftFields,
  key: readonly string[],
): object {
  const entries = Object.entries(fields);
  const canUpdate = entries.some(([name, field]) => !key.includes(name) && isChangeable(field));
  const unfillable =
    kinds.includes("create") && entries.find(([, field]) => hasUnfillablePart(field))?.[0];
  const tools = kinds.filter(
    (it) => (it !== "update" || canUpdate) && (it !== "create" || !unfillable),
  );
  if (unfillable)
    return {
      tools: new Commented(
        tools,
        `There is no create tool, because callers cannot set ${unfillable}.`,
      ),
    };
  return tools.length < kinds.length ? { tools } : {};
}
