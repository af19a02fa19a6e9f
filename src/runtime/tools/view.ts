import { Memo } from "../common/memo.js";
import { type Field, type Fields, isBinary, mapFields } from "../values/field.js";
import {
  type JsonSchema,
  namesWhere,
  type ObjectSchema,
  objectSchema,
  wireType,
} from "../values/json-schema.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { groupByRelation, parsePath } from "../values/path-parser.js";
import { isInside, valueAt } from "../values/paths.js";
import { fieldIn, type Table } from "../values/table.js";
import { mapScalars } from "../values/walk.js";
import {
  childListField,
  type Format,
  listContent,
  recordsIn,
  type ShownField,
  type ShownFields,
} from "./child-list.js";
import { imageSummary, summarizeImage } from "./images.js";

const sizeOnly: Field = { type: "object", fields: { bytes: { type: "integer" } } };

type Converter = (value: Json) => Json;

export interface ViewOptions {
  /** The spec lists these paths, so a `bytes` field is shown in full, and a picture gets its block. */
  readonly isExplicit?: boolean;
  /** How the children of a relation are shown. Default: `table`. */
  readonly format?: Format | undefined;
}

/**
 * The caller's view of a record: selected paths, without hidden parts, and with bytes as their
 * size. The paths that lead into one relation are shown as one list.
 */
export class View {
  /** The fields as they are shown, by path. */
  readonly fields: ShownFields;

  readonly #table: Table;
  readonly #paths: readonly string[];
  readonly #options: ViewOptions;
  readonly #columns: readonly { path: string; show: Converter | undefined }[];
  readonly #childViews = new Memo<View>();

  constructor(table: Table, paths: readonly string[] | undefined, options: ViewOptions = {}) {
    this.#table = table;
    this.#paths = paths ?? Object.keys({ ...table.fields, ...table.computed });
    this.#options = options;
    const chosen = this.#paths.map((path) => {
      const column = parsePath(table, path).toMany?.path ?? path;
      return [column, fieldIn(table, column)] as const;
    });
    const stored = withoutHidden(Object.fromEntries(chosen));
    const lists = new Map(this.#relations().map((it) => [it.path, it.view.fields]));
    this.fields = mapFields(stored, (field, path) => {
      const children = lists.get(path);
      if (children) return this.#listField(path, children);
      return this.#showsBytes(field) ? field : withSizes(field);
    });
    this.#columns = Object.entries(stored).map(([path, field]) => ({
      path,
      show: this.#converterOf(path, field),
    }));
  }

  get schema(): ObjectSchema {
    return this.schemaWithout([]);
  }

  /**
   * Returns the schema for a caller who never sees `hidden`, and sees `partial` in only some
   * records.
   */
  schemaWithout(hidden: readonly string[], partial: readonly string[] = []): ObjectSchema {
    return outputSchema(this.#advertised(hidden, partial));
  }

  show(record: Values): Values {
    const shown: Values = {};
    for (const { path, show } of this.#columns) {
      const value = valueAt(record, path);
      if (value !== undefined) shown[path] = show ? show(value) : value;
    }
    return shown;
  }

  /** Returns undefined if the values are shown as they are. */
  #converterOf(path: string, field: Field): Converter | undefined {
    if (this.fields[path]?.children)
      return (value) => (isValues(value) ? this.#showChildren(path, value) : value);
    const isPlain = !(field.fields || isBinary(field)) || this.#showsBytes(field);
    return isPlain ? undefined : (value) => mapScalars(field, value, this.#summarize);
  }

  /** The list says which paths were read, which are those that the caller may see. */
  #showChildren(path: string, list: Values): Values {
    const { columns = [], total } = list;
    const view = this.#childViews.get(`${path} ${textOf(columns)}`, () => {
      const table = parsePath(this.#table, path).toMany?.target ?? this.#table;
      return new View(table, [columns].flat().map(textOf), this.#options);
    });
    const records = recordsIn(list).map((it) => view.show(it));
    const { format = "table" } = this.#options;
    return { ...listContent(Object.keys(view.fields), records, format), total };
  }

  #relations(): { path: string; view: View }[] {
    return groupByRelation(this.#table, this.#paths).map(({ toMany, paths, isBare }) => ({
      path: toMany.path,
      view: new View(toMany.target, isBare ? undefined : paths, this.#options),
    }));
  }

  #listField(path: string, children: ShownFields): ShownField {
    const { optional } = fieldIn(this.#table, path);
    const field = childListField(children, this.#options.format ?? "table");
    return optional ? { ...field, optional } : field;
  }

  #advertised(hidden: readonly string[], partial: readonly string[]): Fields {
    const views = new Map(this.#relations().map((it) => [it.path, it.view]));
    return mapFields(this.fields, (field, path) => {
      if (hidden.includes(path)) return undefined;
      const inside = (paths: readonly string[]) =>
        paths.flatMap((it) => (isInside(it, path) ? [it.slice(path.length + 1)] : []));
      const view = views.get(path);
      if (!view) {
        if (this.#table.isUnmanaged) return withLooseType(field);
        return partial.includes(path) ? { ...field, optional: true } : field;
      }
      // Several roles together may mask any value of a child, or the whole list.
      const isMasked = partial.length > 0;
      const children = view.#advertised(inside(hidden), isMasked ? Object.keys(view.fields) : []);
      if (Object.keys(children).length === 0) return undefined;
      const mayBeAbsent = isMasked || this.#table.isUnmanaged;
      return { ...this.#listField(path, children), ...(mayBeAbsent && { optional: true }) };
    });
  }

  #showsBytes(field: Field): boolean {
    return this.#options.isExplicit === true && isBinary(field) && field.type !== "image";
  }

  readonly #summarize = (field: Field, value: Json): Json => {
    if (field.type === "image") return summarizeImage(value, this.#options.isExplicit === true);
    return isBinary(field) ? { bytes: Buffer.byteLength(textOf(value), "base64") } : value;
  };
}

/**
 * An unmanaged value that cannot be coerced is shown as it is stored, so the schema must allow
 * that.
 */
function withLooseType(field: Field): Field {
  return {
    type: wireType(field) === "string" && field.type !== "json" && !field.list ? "string" : "json",
    optional: true,
  };
}

function withoutHidden(fields: Fields): Fields {
  return mapFields(fields, (field) => {
    if (field.hidden) return undefined;
    return field.fields ? { ...field, fields: withoutHidden(field.fields) } : field;
  });
}

function withSizes(field: Field): Field {
  if (field.fields) return { ...field, fields: mapFields(field.fields, withSizes) };
  if (field.type === "image") return { ...field, ...imageSummary };
  return isBinary(field) ? { ...field, ...sizeOnly } : field;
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
  const parts = field.type === "image" ? imageSummary.fields : field.fields;
  const item = parts ? outputSchema(parts) : field.type === "json" ? {} : { type: wireType(field) };
  return field.list ? { type: "array", items: item } : item;
}
