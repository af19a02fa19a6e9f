import { quote } from "../text/wording.js";
import {
  isScalar,
  type Mapping,
  type Node,
  type Report,
  type Scalar,
  type Span,
} from "../values/data-node.js";
import { fitsDouble } from "../values/decimal.js";
import type { Field, Fields } from "../values/field.js";
import { isValues, type Json, type Values } from "../values/json.js";
import { splitPath } from "../values/paths.js";
import { isBlank, unpack } from "./cells.js";
import { matcherFor } from "./names.js";

/** A record whose properties are matched to fields, but whose values are not checked yet. */
export interface Draft {
  readonly at: Span;
  readonly values: Values;
  /** The source node of each value, by path. */
  readonly places: Map<string, Node>;
}

/** A scalar that is parsed only after the rest of its column has been seen. */
export interface Slot {
  readonly scalar: Scalar;
  readonly path: string;
  fill(value: Json): void;
}

export interface UnknownProperty {
  readonly key: Scalar;
  /** The fields that the property could have been meant for. */
  readonly candidates: Fields;
}

/** Matches the properties of records to their fields. */
export class Drafter {
  readonly columns = new Map<Field, Slot[]>();
  /** The fields that some record has a property for. */
  readonly seen = new Set<Field>();
  /** The first use of each property that matches no field. */
  readonly unknownProperties = new Map<string, UnknownProperty>();
  readonly #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  draft(fields: Fields, record: Mapping): Draft {
    const draft: Draft = { at: record, values: {}, places: new Map() };
    this.#object(fields, record, draft.values, "", draft);
    return draft;
  }

  #object(fields: Fields, node: Mapping, target: Values, prefix: string, draft: Draft): void {
    const match = matcherFor(fields);
    const given = new Set<string>();
    for (const { key, value } of node.entries) {
      const found = match(key.text);
      if (!found) {
        const name = prefix.replace(/\[\d+\]/g, "") + key.text;
        if (!this.unknownProperties.has(name))
          this.unknownProperties.set(name, { key, candidates: fields });
        continue;
      }
      const { field, path } = found;
      if (given.has(path))
        this.#report(key, `${quote(key.text)} gives ${prefix}${path} a second time`);
      given.add(path);
      this.seen.add(field);
      draft.places.set(prefix + path, value);
      if (isScalar(value) && isBlank(field, value)) continue;
      const packed = value.kind === "cell" && (field.list || field.fields || field.type === "json");
      this.#value(
        field,
        packed ? unpack(field, value) : value,
        prefix + path,
        draft,
        setter(target, path),
      );
    }
  }

  #value(field: Field, node: Node, path: string, draft: Draft, fill: Slot["fill"]): void {
    if (!field.list) return this.#item(field, node, path, draft, fill);
    if (node.kind !== "list") return fill(this.#toJson(node));
    const items: Json[] = node.items.map(() => null);
    fill(items);
    node.items.forEach((item, index) => {
      draft.places.set(`${path}[${index}]`, item);
      this.#item(field, item, `${path}[${index}]`, draft, (value) => items.splice(index, 1, value));
    });
  }

  #item(field: Field, node: Node, path: string, draft: Draft, fill: Slot["fill"]): void {
    if (field.fields && node.kind === "mapping") {
      const parts: Values = {};
      fill(parts);
      this.#object(field.fields, node, parts, `${path}.`, draft);
    } else if (!isScalar(node) || node.kind === "null" || field.fields || field.type === "json") {
      fill(this.#toJson(node));
    } else {
      const column = this.columns.get(field) ?? [];
      this.columns.set(field, column);
      column.push({ scalar: node, path, fill });
    }
  }

  #toJson(node: Node): Json {
    if (node.kind === "list") return node.items.map((item) => this.#toJson(item));
    if (node.kind === "mapping") {
      return Object.fromEntries(
        node.entries.map(({ key, value }) => [key.text, this.#toJson(value)]),
      );
    }
    if (node.kind === "null") return null;
    if (node.kind === "boolean") return node.text.toLowerCase() === "true";
    if (node.kind !== "number") return node.text;
    if (!fitsDouble(node.text))
      this.#report(node, `${node.text} cannot be kept exactly as a JSON number; put it in quotes`);
    return Number(node.text);
  }
}

/** Intermediate objects are created only when a value is set, so that empty cells create none. */
function setter(target: Values, path: string): Slot["fill"] {
  const names = [...splitPath(path)];
  const last = names.pop() ?? path;
  return (value) => {
    let level = target;
    for (const name of names) {
      const inner = level[name];
      level = level[name] = isValues(inner) ? inner : {};
    }
    level[last] = value;
  };
}
