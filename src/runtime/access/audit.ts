import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, StartError } from "../errors.js";
import { log } from "../log.js";
import { projectRoot } from "../root.js";
import type { Change } from "../store/change.js";
import { type Setting, valueOfSetting } from "../store/setting.js";
import type { Table } from "../store/table.js";
import { shorten } from "../text/wording.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import { isValues, type Json } from "../values/json.js";
import type { Identity } from "./identity.js";

/** One call of a tool that writes. */
export interface Audited {
  readonly request: string;
  readonly caller: Identity;
  readonly tool: string;
  /** The arguments that name a record. */
  readonly key: Readonly<Record<string, unknown>>;
  /** All arguments, which stand in for the changes of a tool that writes past the repositories. */
  readonly args: Readonly<Record<string, unknown>> | undefined;
  readonly outcome: string;
  readonly changes: readonly Change[];
  /** An argument that is named like one of their hidden fields is taken to be for it. */
  readonly tables: readonly Table[];
}

export interface AuditLog {
  /** Throws where the log could not be written. */
  open(): void;
  write(call: Audited): void;
}

const redacted = "[redacted]";
const longestText = 2000;

/** A JSON line for each call: on standard error, or appended to a file. */
export function auditLog(file?: { readonly root: URL; readonly path: Setting }): AuditLog {
  let path: string | undefined;
  return {
    open() {
      if (!file) return;
      path = resolve(projectRoot(file.root), valueOfSetting(file.path, "the audit log's path"));
      try {
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, "", { mode: 0o600 });
      } catch (error) {
        throw new StartError(`Cannot write the audit log: ${messageOf(error)}`);
      }
    },
    write(call) {
      const line = `${JSON.stringify(entryOf(call), (_, it: unknown) => (typeof it === "string" ? shorten(it, longestText) : it))}\n`;
      try {
        // Opened for each line, so that the file can be rotated.
        if (path !== undefined) return appendFileSync(path, line, { mode: 0o600 });
      } catch (cause) {
        log.error("The audit log cannot be written, so its line follows here", { cause });
      }
      process.stderr.write(line);
    },
  };
}

function entryOf({
  request,
  caller: { id, roles },
  tool,
  key,
  args,
  outcome,
  changes,
  tables,
}: Audited): object {
  const isKeyed = Object.keys(key).length > 0;
  return {
    time: new Date().toISOString(),
    level: "audit",
    request,
    caller: id ?? "local",
    roles,
    tool,
    outcome,
    ...(changes.length > 0
      ? { changes: changes.map(changeOf) }
      : isKeyed
        ? { key: bounded(key, () => false) }
        : args && { arguments: bounded(args, secretsOf(tables)) }),
  };
}

function withheldIn({ access = {} }: Table): string[] {
  return Object.values(access).flatMap(({ hide = [] }) => hide);
}

function hiddenIn(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, field]) =>
    field.hidden ? [name] : hiddenIn(field.fields ?? {}),
  );
}

function changeOf({ table, before, after }: Change): object {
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
  return field.type === "bytes" ? "[bytes]" : value;
}

/** Arguments have no `hidden`, so their names must tell. */
function secretsOf(tables: readonly Table[]): (name: string) => boolean {
  const fields = tables.flatMap((table) => [...withheldIn(table), ...hiddenIn(table.fields)]);
  return (name) =>
    /pass|pwd|secret|token|key|credential/i.test(name) ||
    fields.some((field) => `_${name}_`.includes(`_${field}_`));
}

/** Arguments as they came, which may be of any size and depth. */
function bounded(value: unknown, isSecret: (name: string) => boolean, depth = 0): unknown {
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
