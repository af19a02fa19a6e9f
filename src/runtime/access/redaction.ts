import { isDeepStrictEqual } from "node:util";
import type { Change } from "../values/change.js";
import { type Field, type Fields, isBinary, mapFields } from "../values/field.js";
import { isValues, type Json } from "../values/json.js";
import { isDeleted, type Table } from "../values/table.js";

// These functions redact changes and arguments for the audit log.

const redacted = "[redacted]";

function fieldsHiddenFromRoles({ access = {} }: Table): string[] {
  return Object.values(access).flatMap(({ hide = [] }) => hide);
}

function hiddenFieldNames(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, field]) =>
    field.hidden ? [name] : hiddenFieldNames(field.fields ?? {}),
  );
}

function actionOf({ table, before, after }: Change): string {
  if (!before) return "create";
  if (!after || isDeleted(table, after)) return "delete";
  return isDeleted(table, before) ? "restore" : "update";
}

export function redactChange(change: Change): object {
  const { table, before, after } = change;
  const hiddenFromRoles = fieldsHiddenFromRoles(table);
  const redact = (field: Field, name: string, value: Json | undefined) =>
    value !== undefined && hiddenFromRoles.includes(name) ? redacted : maskValue(field, value);
  const fields = mapFields(table.fields, (field, name) =>
    table.key.includes(name) || isDeepStrictEqual(before?.[name], after?.[name])
      ? undefined
      : { from: redact(field, name, before?.[name]), to: redact(field, name, after?.[name]) },
  );
  return {
    entity: table.entity,
    action: actionOf(change),
    key: Object.fromEntries(table.key.map((name) => [name, (after ?? before)?.[name]])),
    fields,
  };
}

function maskValue(field: Field, value: Json | undefined): Json | undefined {
  if (value === undefined || field.hidden) return value === undefined ? value : redacted;
  if (field.list && Array.isArray(value))
    return value.map((item) => maskValue({ ...field, list: false }, item) ?? null);
  if (field.fields && isValues(value))
    return mapFields(field.fields, (part, name) => maskValue(part, value[name]));
  return isBinary(field) ? "[bytes]" : value;
}

/**
 * Returns a test for secret argument names. Arguments have no `hidden` flag, so only the name can
 * tell.
 */
export function secretNameMatcher(tables: readonly Table[]): (name: string) => boolean {
  const fields = tables.flatMap((table) => [
    ...fieldsHiddenFromRoles(table),
    ...hiddenFieldNames(table.fields),
  ]);
  return (name) =>
    /pass|pwd|secret|token|key|credential/i.test(name) ||
    fields.some((field) => `_${name}_`.includes(`_${field}_`));
}

/** Redacts secrets in raw arguments, and limits their size and depth, which the caller controls. */
export function redactArguments(
  value: unknown,
  isSecret: (name: string) => boolean,
  depth = 0,
): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > 8) return redacted;
  if (Array.isArray(value))
    return value.slice(0, 100).map((item) => redactArguments(item, isSecret, depth + 1));
  const entries = Object.entries(value).slice(0, 100);
  return Object.fromEntries(
    entries.map(([name, part]) => [
      name,
      isSecret(name) ? redacted : redactArguments(part, isSecret, depth + 1),
    ]),
  );
}
