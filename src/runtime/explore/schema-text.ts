import { reservedWords } from "../sql/reserved-words.js";
import type { Schema, SchemaColumn, SchemaTable } from "../sql/schema.js";
import type { SqlType } from "../sql/types.js";
import { isBinary, isJsonDocument } from "../values/field.js";
import { splitPath } from "../values/paths.js";

// A schema for a model: a line for each table, with only what the names do not tell.

/** Describes tables, by their names. */
export type Descriptions = { readonly [table: string]: string };

const labels: Record<SqlType, string> = {
  boolean: "bool",
  integer: "int",
  bigint: "int",
  numeric: "numeric",
  float: "numeric",
  text: "text",
  uuid: "uuid",
  date: "date",
  time: "time",
  timestamp: "timestamp",
  timestamptz: "timestamp",
  interval: "interval",
};

/** The type that a model expects of a name in snake_case. The first match decides, or else it is text. */
const expectations: readonly [name: RegExp, label: string][] = [
  [/^(?:is|has|can)_/, "bool"],
  [/(?:^|_)(?:id|count|quantity|qty|year|age|number|num|bytes|(?:milli)?seconds)$|^num_/, "int"],
  [/(?:^|_)(?:at|time|timestamp|datetime)$/, "timestamp"],
  [/(?:^|_)(?:on|date)$/, "date"],
  [
    /(?:^|_)(?:price|total|amount|cost|rate|salary|balance|discount|latitude|longitude)$/,
    "numeric",
  ],
];

const maxChoices = 30;

const snakeCased = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_").toLowerCase();

const oneLine = (text: string) => text.replace(/\s+/g, " ");

export function sqlName(path: string): string {
  const quoted = (name: string) => (reservedWords.has(name.toLowerCase()) ? `"${name}"` : name);
  return splitPath(path).map(quoted).join(".");
}

/** `shown` may be a part of `schema`, which has the tables that references lead to. */
export function schemaText(schema: Schema, descriptions: Descriptions, shown = schema): string {
  const byEntity = new Map(schema.map((it) => [it.table.entity, it]));
  const lines = shown.map(({ name, columns }) => {
    const about = Object.hasOwn(descriptions, name) ? ` (${descriptions[name]})` : "";
    // An object's parts say all that there is to say about it.
    const texts = columns
      .filter(({ field }) => !field.fields || field.list)
      .map((column) => columnText(column, byEntity.get(column.field.ref?.table().entity ?? "")));
    return oneLine(`${sqlName(name)}${about}: ${texts.join(" ")}`);
  });
  return lines.join("\n");
}

function columnText(column: SchemaColumn, target: SchemaTable | undefined): string {
  const { unit, description } = column.field;
  const notes = [target ? referenceNote(column, target) : typeNote(column), unit, description];
  const text = notes.filter(Boolean).join(", ");
  return sqlName(column.name) + (text && `(${text})`);
}

function referenceNote({ name }: SchemaColumn, target: SchemaTable): string | undefined {
  const { entity, key } = target.table;
  const tells = [`${entity}_id`, `${entity}_${snakeCased(key.join())}`].includes(snakeCased(name));
  return tells ? undefined : `${sqlName(target.name)}.${sqlName(key.join())}`;
}

function typeNote({ name, field, type }: SchemaColumn): string | undefined {
  const { values, list, unit } = field;
  const more = values && values.length > maxChoices ? "|…" : "";
  const choices = values && values.slice(0, maxChoices).map(choiceText).join("|") + more;
  const opaque = isBinary(field) ? "bytes" : isJsonDocument(field) ? "json" : undefined;
  if (list) return `list of ${choices ?? opaque ?? field.type}`;
  const words = snakeCased(splitPath(name).join("_"));
  const [, expected = unit === undefined ? "text" : "numeric"] =
    expectations.find(([pattern]) => pattern.test(words)) ?? [];
  return choices ?? opaque ?? (labels[type] === expected ? undefined : labels[type]);
}

/** A lone choice, or one that looks like a number, would not read as a text without quotes. */
function choiceText(choice: string, _: number, all: readonly string[]): string {
  const isPlain = all.length > 1 && /^\p{L}[\p{L}\d_ -]*(?<! )$/u.test(choice);
  return isPlain ? choice : `'${choice.replaceAll("'", "''")}'`;
}
