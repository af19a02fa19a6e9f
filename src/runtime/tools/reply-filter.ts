import { quote, joinList } from "../text/wording.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import { wireType } from "../values/json-schema.js";
import { isValues, type Json, type Values } from "../values/json.js";
import { parseScalar } from "../values/scalars.js";
import { sentences } from "./sentences.js";

/** Returns the item of a list of one, and any other value as it is. */
export function alone(value: Json): Json {
  return Array.isArray(value) && value.length === 1 ? (value[0] ?? null) : value;
}

/** Keeps the declared properties, and records those that cannot be converted to their type. */
export class ReplyFilter {
  readonly #invalidValues = new Map<string, Json>();
  /** The paths of lists from which an item was dropped. */
  readonly #incompleteLists = new Set<string>();

  get hint(): string | undefined {
    const shown = [...this.#invalidValues]
      .slice(0, 5)
      .map(([path, value]) => `${path} (${quote(value)})`);
    const incomplete = [...this.#incompleteLists].slice(0, 5);
    const hint = sentences(
      shown.length > 0 && `Left out, as not of the declared type: ${joinList(shown, "and")}.`,
      incomplete.length > 0 &&
        `Items are missing from ${joinList(incomplete, "and")}, so do not go by their positions.`,
    );
    return hint || undefined;
  }

  record(fields: Fields, given: Values, prefix = ""): Values {
    return mapFields(fields, (field, name) => {
      const value =
        (Object.hasOwn(given, field.as ?? name) ? given[field.as ?? name] : undefined) ?? null;
      if (value === null) return undefined;
      if (!field.list)
        return this.item(field, field.type === "json" ? value : alone(value), prefix + name);
      const items = Array.isArray(value) ? value : [value];
      const kept = items
        .map((item) => this.item(field, item, prefix + name))
        .filter((it) => it !== undefined);
      if (kept.length < items.length) this.#incompleteLists.add(prefix + name);
      return kept;
    });
  }

  item(field: Field, value: Json, path: string): Json | undefined {
    if (field.type === "json") return value;
    if (field.fields && isValues(value)) return this.record(field.fields, value, `${path}.`);
    const type = wireType(field);
    const number =
      type === "number" && typeof value === "string" && /^-?\d+\.\d+$/.test(value)
        ? Number(value)
        : value;
    const converted =
      type === "string" && typeof value !== "object" && field.type !== "image"
        ? String(value)
        : parseScalar({ type: field.type }, number);
    if (converted === undefined && value !== null && !this.#invalidValues.has(path))
      this.#invalidValues.set(path, value);
    return converted;
  }
}
