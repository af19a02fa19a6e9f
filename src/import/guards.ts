import { isSettable } from "../model/tools/arguments.js";
import { looksSecret } from "../naming/secrets.js";
import { mapFields } from "../runtime/values/field.js";
import { Commented } from "./draft.js";
import type { DraftField, DraftFields } from "./fields.js";

/** Hides what looks like a secret. `mayLack` says whether a record can do without such a value. */
export function guarded(
  field: DraftField,
  name: string,
  mayLack: (field: DraftField) => boolean,
): DraftField {
  const shown: DraftField = field.fields
    ? { ...field, fields: mapFields(field.fields, (part, it) => guarded(part, it, mayLack)) }
    : looksSecret(name, field)
      ? { ...field, hidden: true, comment: "Hidden from callers, because it looks like a secret." }
      : field;
  return isUnfilled(shown) && mayLack(shown) ? { ...shown, optional: true } : shown;
}

/** Required, though neither a caller nor the server gives it a value. */
function isUnfilled(field: DraftField): boolean {
  return !isSettable(field) && !field.optional && !field.auto && field.default === undefined;
}

function hasGap(field: DraftField): boolean {
  return isSettable(field) ? Object.values(field.fields ?? {}).some(hasGap) : isUnfilled(field);
}

/** An update replaces a list whole, so it leaves alone one with parts that callers cannot send. */
function isChangeable(field: DraftField): boolean {
  const isWhole = ({ fields = {} }: DraftField): boolean =>
    Object.values(fields).every((part) => isSettable(part) && isWhole(part));
  const parts = Object.values(field.fields ?? {}).filter(isSettable);
  return isSettable(field) && (field.list ? isWhole(field) : parts.every(isChangeable));
}

/** Overrides `tools` where one of them could never succeed. */
export function possibleTools(
  kinds: readonly unknown[],
  fields: DraftFields,
  key: readonly string[],
): object {
  const entries = Object.entries(fields);
  const canUpdate = entries.some(([name, field]) => !key.includes(name) && isChangeable(field));
  const gap = kinds.includes("create") && entries.find(([, field]) => hasGap(field))?.[0];
  const tools = kinds.filter((it) => (it !== "update" || canUpdate) && (it !== "create" || !gap));
  if (gap) return { tools: new Commented(tools, `No create: callers cannot set ${gap}.`) };
  return tools.length < kinds.length ? { tools } : {};
}
