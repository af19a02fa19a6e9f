import { ToolError } from "../common/errors.js";
import { quote, joinList } from "../text/wording.js";
import type { Reply } from "../upstream/operation.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import { wireType } from "../values/json-schema.js";
import { isValues, type Json, type Values } from "../values/json.js";
import { splitPath } from "../values/paths.js";
import { parseScalar } from "../values/scalars.js";
import type { Format } from "./child-list.js";
import { fitList, listSchema } from "./list.js";
import { fitRecord } from "./record.js";
import type { Output } from "./tool.js";
import { outputSchema } from "./view.js";

// These are the outputs of HTTP tools. An API may omit anything, so no field is required.

export function allOptional(fields: Fields): Fields {
  return mapFields(fields, (field) => ({
    ...field,
    optional: true,
    ...(field.fields && { fields: allOptional(field.fields) }),
  }));
}

/** Keeps the declared properties, and records those that cannot be converted to their type. */
class ReplyFilter {
  readonly #invalidValues = new Map<string, Json>();
  /** The paths of lists from which an item was dropped. */
  readonly #incompleteLists = new Set<string>();

  get hint(): string | undefined {
    const shown = [...this.#invalidValues]
      .slice(0, 5)
      .map(([path, value]) => `${path} (${quote(value)})`);
    const incomplete = [...this.#incompleteLists].slice(0, 5);
    const sentences = [
      shown.length > 0 && `Left out, as not of the declared type: ${joinList(shown, "and")}.`,
      incomplete.length > 0 &&
        `Items are missing from ${joinList(incomplete, "and")}, so do not go by their positions.`,
    ];
    return sentences.filter(Boolean).join(" ") || undefined;
  }

  record(fields: Fields, given: Values, prefix = ""): Values {
    return mapFields(fields, (field, name) => {
      const value =
        (Object.hasOwn(given, field.as ?? name) ? given[field.as ?? name] : undefined) ?? null;
      if (value === null) return undefined;
      if (!field.list) return this.item(field, value, prefix + name);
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

function pickValue({ value }: Reply, pick: string | undefined): Json | undefined {
  if (pick === undefined) return value;
  return splitPath(pick).reduce<Json | undefined>((outer, name) => {
    if (Array.isArray(outer)) return outer[Number(name)];
    return isValues(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined;
  }, value);
}

/** APIs built on Protocol Buffers omit an empty list, and reply with `{}`. */
function isEmptyReply(value: Json | undefined): boolean {
  return value === undefined || (isValues(value) && Object.values(value).every(isEmptyReply));
}

/**
 * Throws for a read. Returns a hint for a write, because an error would make the caller repeat a
 * write that has taken effect.
 */
function reportMismatch(
  { value, wasWrite }: Reply,
  expected: string,
  pick: string | undefined,
): string {
  const problem = `reply has no ${expected}${pick === undefined ? "" : ` at ${pick}`}: ${quote(value)}`;
  if (wasWrite) return `The call succeeded, but the API's ${problem}.`;
  throw new ToolError("unavailable", `The API's ${problem}. The same call will fail again.`);
}

export function wholeReply(pick?: string): Output<Reply> {
  const fields: Fields = { result: { type: "json" } };
  return {
    schema: outputSchema(fields),
    present(reply, maxChars) {
      const value = pickValue(reply, pick);
      const absent = () =>
        reply.value === undefined ? "done" : reportMismatch(reply, "value", pick);
      return fitRecord(fields, { result: value === undefined ? absent() : value }, maxChars);
    },
  };
}

export function replyOf(fields: Fields, { pick }: { pick?: string } = {}): Output<Reply> {
  return {
    schema: outputSchema(allOptional(fields)),
    present(reply, maxChars) {
      const [value, filter] = [pickValue(reply, pick), new ReplyFilter()];
      const picture = Object.keys(fields).find(
        (it) => fields[it]?.type === "image" && !fields[it].list,
      );
      if (reply.image !== undefined && picture !== undefined)
        return fitRecord(fields, { [picture]: reply.image }, maxChars);
      if (isValues(value))
        return fitRecord(fields, filter.record(fields, value), maxChars, filter.hint);
      if (value === null && !reply.wasWrite)
        throw new ToolError("not_found", "The API has nothing for these arguments.");
      return fitRecord(
        fields,
        {},
        maxChars,
        reply.value === undefined
          ? "Done; the API's reply is empty."
          : reportMismatch(reply, "object", pick),
      );
    },
  };
}

export function listedReply(
  fields: Fields,
  { pick, format = "table" }: { pick?: string; format?: Format } = {},
): Output<Reply> {
  return {
    schema: listSchema(format, outputSchema(allOptional(fields)), false),
    present(reply, maxChars) {
      const [value, filter] = [pickValue(reply, pick), new ReplyFilter()];
      const isEmpty = value === null || isEmptyReply(reply.value);
      const isList = Array.isArray(value) && value.every((it) => it === null || isValues(it));
      const problem =
        isList || isEmpty ? undefined : reportMismatch(reply, "list of objects", pick);
      const records = isList
        ? value.filter(isValues).map((item) => filter.record(fields, item))
        : [];
      const trailer = (count: number) => {
        const truncationHint =
          count < records.length && `These are only the first ${count} of ${records.length}.`;
        return { hint: [problem, filter.hint, truncationHint].filter(Boolean).join(" ") };
      };
      return fitList({ fields, records, trailer }, format, maxChars);
    },
  };
}
