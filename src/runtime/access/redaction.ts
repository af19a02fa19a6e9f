import { isDeepStrictEqual } from "node:util";
import type { Change } from "../values/change.js";
import { type Field, type Fields, isBinary, mapFields } from "../values/field.js";
import { isValues, type Json } from "../values/json.js";
import type { Table } from "../values/table.js";

// Changes and arguments as the audit log may keep them.

const redacted = "[redacted]";

function withheldIn({ access = {} }: Table): string[] {
  return Object.values(access).flatMap(({ hide = [] }) => hide);
}

function hiddenIn(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, field]) =>
    field.hidden ? [name] : hiddenIn(field.fields ?? {}),
  );
}

export function changeOf({ table, before, after }: Change): object {
  const withheld = withheldIn(table);
  const shown = (field: Field, name: string, value: Json | undefined) =>
    value !== undefined && withheld.includes(name) ? redacted : masked(field, value);
  const fields = mapFields(table.fields, (field, name) =>
    table.key.includes(name) || isDeepStrictEqual(before?.[name], after?.[name])
      ? undefined
      : { from: shown(field, name, before?.[name]), to: shown(field, name, after?.[name]) },
  );
  return {
    entity: table.entity,
    action: before ? (after ? "update" : "delete") : "create",
    key: Object.fromEntries(table.key.map((name) => [name, (after ?? before)?.[name]])),
    fields,
  };
}

function masked(field: Field, value: Json | undefined): Json | undefined {
  if (value === undefined || field.hidden) return value === undefined ? value : redacted;
  if (field.list && Array.isArray(value))
    return value.map((item) => masked({ ...field, list: false }, item) ?? null);
  if (field.fields && isValues(value))
    return mapFields(field.fields, (part, name) => masked(part, value[name]));
  return isBinary(field) ? "[bytes]" : value;
}

/** Arguments have no `hidden`, so their names must tell. */
export function secretsOf(tables: readonly Table[]): (name: string) => boolean {
  const fields = tables.flatMap((table) => [...withheldIn(table), ...hiddenIn(table.fields)]);
  return (name) =>
    /pass|pwd|secret|token|key|credential/i.test(name) ||
    fields.some((field) => `_${name}_`.includes(`_${field}_`));
}

/** Arguments as they came, which may be of any size and depth. */
export function bounded(value: unknown, isSecret: (name: string) => boolean, depth = 0): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (depth > 8) return redacted;
  if (Array.isArray(value))
    return value.slice(0, 100).map((item) => bounded(item, isSecret, depth + 1));
  const entries = Object.entries(value).slice(0, 100);
  return Object.fromEntries(
    entries.map(([name, part]) => [
      name,
      isSecret(name) ? redacted : bounded(part, isSecret, depth + 1),
    ]),
  );
}
