import { type Field, type Fields, isBinary, mapFields } from "../values/field.js";
import {
  type JsonSchema,
  namesWhere,
  type ObjectSchema,
  objectSchema,
  wireType,
} from "../values/json-schema.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { valueAt } from "../values/paths.js";
import { fieldIn, type Table } from "../values/table.js";
import { mapScalars } from "../values/walk.js";

const sizeOnly: Field = { type: "object", fields: { bytes: { type: "integer" } } };

/**
 * The caller's view of a record: selected paths, without hidden parts, and with bytes as their
 * size.
 */
export class View {
  /** The fields as they are shown, by path. */
  readonly fields: Fields;

  readonly #stored: readonly [path: string, field: Field][];
  readonly #isExplicit: boolean;
  readonly #isUnmanaged: boolean;

  /**
   * A `bytes` field is shown in full only if `isExplicit`, which means that the spec lists these
   * paths.
   */
  constructor(table: Table, paths: readonly string[] | undefined, isExplicit: boolean) {
    const chosen = paths?.map((path) => [path, fieldIn(table, path)] as const);
    this.#isExplicit = isExplicit;
    const stored = withoutHidden(chosen ? Object.fromEntries(chosen) : table.fields);
    this.#stored = Object.entries(stored);
    this.fields = mapFields(stored, (field) =>
      this.#showsBytes(field) ? field : withSizes(field),
    );
    this.#isUnmanaged = table.isUnmanaged ?? false;
  }

  get schema(): ObjectSchema {
    return this.schemaWithout([]);
  }

  /**
   * Returns the schema for a caller who never sees `hidden`, and sees `partial` in only some
   * records.
   */
  schemaWithout(hidden: readonly string[], partial: readonly string[] = []): ObjectSchema {
    const fields = mapFields(this.fields, (field, path) => {
      if (hidden.includes(path)) return undefined;
      return partial.includes(path) ? { ...field, optional: true } : field;
    });
    return outputSchema(this.#isUnmanaged ? withLooseTypes(fields) : fields);
  }

  show(record: Values): Values {
    const shown: Values = {};
    for (const [path, field] of this.#stored) {
      const value = valueAt(record, path);
      if (value === undefined) continue;
      const isPlain = !(field.fields || isBinary(field)) || this.#showsBytes(field);
      shown[path] = isPlain ? value : mapScalars(field, value, bytesToSize);
    }
    return shown;
  }

  #showsBytes(field: Field): boolean {
    return this.#isExplicit && isBinary(field);
  }
}

/**
 * An unmanaged value that cannot be coerced is shown as it is stored, so the schema must allow
 * that.
 */
function withLooseTypes(fields: Fields): Fields {
  return mapFields(fields, (field) => ({
    type: wireType(field) === "string" && field.type !== "json" && !field.list ? "string" : "json",
    optional: true,
  }));
}

function withoutHidden(fields: Fields): Fields {
  return mapFields(fields, (field) => {
    if (field.hidden) return undefined;
    return field.fields ? { ...field, fields: withoutHidden(field.fields) } : field;
  });
}

function withSizes(field: Field): Field {
  if (field.fields) return { ...field, fields: mapFields(field.fields, withSizes) };
  return isBinary(field) ? { ...field, ...sizeOnly } : field;
}

function bytesToSize(field: Field, value: Json): Json {
  return isBinary(field) ? { bytes: Buffer.byteLength(textOf(value), "base64") } : value;
}

/**
 * Builds an open schema without limits or enums, so that a spec change breaks no connected client.
 */
export function outputSchema(fields: Fields): ObjectSchema {
  return objectSchema(
    mapFields(fields, valueSchema),
    namesWhere(fields, ({ optional }) => !optional),
  );
}

function valueSchema(field: Field): JsonSchema {
  const item = field.fields
    ? outputSchema(field.fields)
    : field.type === "json"
      ? {}
      : { type: wireType(field) };
  return field.list ? { type: "array", items: item } : item;
}
