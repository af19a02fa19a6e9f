import type { ColumnDefault } from "../../database/catalog/catalog.js";
import { parseDefault } from "../../database/catalog/expressions.js";
import { code, suggest } from "../../diagnostics/diagnostic.js";
import type { ModelField } from "../database/models.js";
import { holdsPassword } from "./comments.js";
import {
  attributeOf,
  type Block,
  type Expression,
  fail,
  type FieldNode,
  mainArgument,
  storedName,
} from "./syntax.js";

/** Where a field's value comes from when a create omits it. Only `defaultValue` is set by the database. */
export interface ValueOrigin extends Pick<ModelField, "auto" | "length"> {
  readonly defaultValue?: ColumnDefault | undefined;
}

/** For each function of `@default`, the type that it needs and what it does with its argument. */
const functions = new Map<
  string,
  [types: RegExp, fill: (argument: string) => ValueOrigin | undefined]
>([
  ["autoincrement", [/^(?:Big)?Int$/, () => ({ defaultValue: { by: "increment" } })]],
  ["now", [/^DateTime$/, () => ({ auto: "created", defaultValue: { by: "now" } })]],
  ["uuid", [/^String$/, (version) => byVersion(version || "4", { 4: "uuid", 7: "uuid7" })]],
  ["cuid", [/^String$/, (version) => byVersion(version || "1", { 1: "cuid", 2: "cuid2" })]],
  ["ulid", [/^String$/, () => ({ auto: "ulid" })]],
  ["nanoid", [/^String$/, nanoid]],
  ["dbgenerated", [/./, generated]],
]);

export function valueOriginOf(field: FieldNode, choices: Block | undefined): ValueOrigin {
  const attribute = attributeOf(field, "default");
  const value =
    attribute &&
    (mainArgument(attribute, "value") ?? fail(attribute.place, "`default` needs a value"));
  const origin =
    value?.kind === "call"
      ? originOfCall(value, field)
      : { defaultValue: value && constant(value, choices) };
  const updated = attributeOf(field, "updatedAt");
  if (updated && field.type.text !== "DateTime")
    fail(updated.place, "`updatedAt` needs a `DateTime`");
  return updated ? { ...origin, auto: "updated" } : origin;
}

function originOfCall(
  { text: name, items: [argument], place }: Expression,
  { type }: FieldNode,
): ValueOrigin {
  const [types, fill] =
    functions.get(name) ??
    fail(place, `there is no function ${code(name)}`, suggest(name, [...functions.keys()]));
  if (!types.test(type.text)) fail(place, `${code(`${name}()`)} gives no ${code(type.text)}`);
  return (
    fill(argument?.text ?? "") ??
    fail(argument?.place ?? place, `${code(name)} does not take this argument`)
  );
}

function byVersion(
  version: string,
  kinds: Record<string, ModelField["auto"]>,
): ValueOrigin | undefined {
  return Object.hasOwn(kinds, version) ? { auto: kinds[version] } : undefined;
}

function nanoid(size: string): ValueOrigin | undefined {
  if (size === "") return { auto: "nanoid" };
  const length = Number(size);
  return Number.isInteger(length) && length >= 2 && length <= 255
    ? { auto: "nanoid", length }
    : undefined;
}

/** The database computes it, in its own way, unless it is a random UUID that the server can make too. */
function generated(sql: string): ValueOrigin {
  const isUuid = parseDefault(sql, { brackets: "array" })?.by === "uuid";
  return { defaultValue: { by: isUuid ? "uuid" : "expression" } };
}

function constant({ kind, text, place }: Expression, choices: Block | undefined): ColumnDefault {
  // The database has these defaults too, so it applies the ones that stay out of the spec.
  if (kind === "list" || holdsPassword(text)) return { by: "expression" };
  if (!choices) return { by: "constant", value: text };
  const names = choices.values.map(({ name }) => name);
  const choice =
    choices.values.find(({ name }) => name === text) ??
    fail(place, `the default is not a value of ${code(choices.name)}`, suggest(text, names));
  return { by: "constant", value: storedName(choice) };
}
