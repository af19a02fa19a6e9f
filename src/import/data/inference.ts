import { code } from "../../diagnostics/diagnostic.js";
import { maxNestingDepth, maxFields } from "../../model/limits.js";
import { unpack } from "../../runtime/data/cells.js";
import { Drafter } from "../../runtime/data/drafts.js";
import { type DecimalMark, isAmbiguousNumber, marksShownBy } from "../../runtime/data/numbers.js";
import { type FileNumberFormat, formattedTexts } from "../../runtime/data/value-formats.js";
import { formatCount, quote } from "../../runtime/text/wording.js";
import { isScalar, type Node, type Scalar } from "../../runtime/values/data-node.js";
import { type Field, type Fields, isNumeric } from "../../runtime/values/field.js";
import { isStorable } from "../../runtime/values/scalars.js";
import type { Collection } from "./collections.js";
import { nameProperties, type Property, propertiesOf } from "./properties.js";
import { typeOf } from "./scalars.js";
import type { DataText } from "./text.js";

/** The spec's limits, with one field reserved for an automatic key. */
const limits = { fields: maxFields - 1, depth: maxNestingDepth };

export const listName = /(?:^|_)(?:tags|labels|keywords|categories|genres|amenities|skills)$/;

export function inferFields({ file, records, mayUseDecimalCommas = false }: Collection): {
  fields: Fields;
  omissions: string[];
} {
  const properties = propertiesOf(records);
  if (properties.length > limits.fields || properties.length === 0) {
    const message = `the records have ${properties.length} fields; an entity has 1 to ${limits.fields}`;
    file.refuse(records[0] ?? { start: 0 }, message);
  }
  const infer = (marks: DecimalMark[], depth: number) =>
    new Inference(properties, records.length, file, { marks, mayUseDecimalCommas }, depth);
  let [depth, result] = [limits.depth, infer([], limits.depth)];
  while (result.count > limits.fields) result = infer([], (depth >>= 1));
  if (result.count === 0) file.refuse(records[0] ?? { start: 0 }, result.omissions.join(" "));
  // Columns with a clear decimal mark decide how `1,234` is read in the ambiguous ones.
  return result.marks.size > 0 && result.needsMarks ? infer([...result.marks], depth) : result;
}

class Inference {
  readonly fields: Fields;
  readonly omissions: string[] = [];
  readonly marks = new Set<DecimalMark>();
  needsMarks = false;
  count = 0;
  readonly #file: DataText;
  readonly #numberFormat: FileNumberFormat;
  readonly #maxDepth: number;

  constructor(
    properties: Property[],
    records: number,
    file: DataText,
    numberFormat: FileNumberFormat,
    maxDepth: number,
  ) {
    this.#file = file;
    this.#numberFormat = numberFormat;
    this.#maxDepth = maxDepth;
    this.fields = this.#parts(properties, records, []);
  }

  #parts(properties: Property[], objects: number, outer: string[]): Fields {
    const fields: Record<string, Field> = {};
    for (const { name, column, key, nodes } of nameProperties(properties, this.#file)) {
      const path = [...outer, name];
      const present = nodes.filter((it) => it.kind !== "null" && !(isCell(it) && it.text === ""));
      const field = this.#field(present, path);
      const problem = isStorable(key.text)
        ? jsonProblem(field, key, present)
        : "its name cannot be stored";
      if (problem !== undefined) {
        this.omissions.push(`${code(path.join("."))} is not served: ${problem}.`);
        continue;
      }
      this.count++;
      const optional = field.optional || present.length < objects;
      fields[name] = { ...field, ...(optional && { optional }), ...(column && { column }) };
    }
    return fields;
  }

  #field(present: Node[], path: string[]): Field {
    const nodes = unpackCells(present, path.at(-1) ?? "");
    if (nodes.length === 0 || !nodes.every((it) => it.kind === "list"))
      return this.#item(nodes, path, false);
    const items = nodes.flatMap((it) => it.items);
    const item = this.#item(items, path, true);
    return item.type === "json" ? item : { ...item, list: true };
  }

  #item(nodes: Node[], path: string[], areItems: boolean): Field {
    if (nodes.every((it): it is Scalar => isScalar(it) && it.kind !== "null"))
      return this.#scalar(nodes, path, areItems);
    if (!nodes.every((it) => it.kind === "mapping") || path.length > this.#maxDepth)
      return { type: "json" };
    const properties = propertiesOf(nodes);
    if (isDictionary(properties, nodes.length)) return { type: "json" };
    const fields = this.#parts(properties, nodes.length, path);
    return Object.keys(fields).length > 0 ? { type: "object", fields } : { type: "json" };
  }

  #scalar(scalars: Scalar[], path: string[], areItems: boolean): Field {
    const name = path.at(-1) ?? "";
    const { field, blanks, doubt, serial } = typeOf(
      { name, scalars, areItems },
      this.#numberFormat,
    );
    const subject = code(path.join("."));
    if (isNumeric(field))
      for (const it of marksShownBy(formattedTexts(scalars))) this.marks.add(it);
    this.needsMarks ||=
      (isNumeric(field) || doubt !== undefined) && formattedTexts(scalars).some(isAmbiguousNumber);
    if (doubt) {
      const line = this.#file.lineOf(doubt.at);
      this.omissions.push(
        `${subject} is served as text. On ${this.#file.unit} ${line}, ${doubt.message}.`,
      );
    }
    if (serial)
      this.omissions.push(
        `${subject} is served as a number, but ${quote(serial.text)} looks like a spreadsheet's count of days. To get dates, format the column as dates and save it again.`,
      );
    const words = blanks.filter(({ text }) => text !== "");
    if (words[0]) {
      const count = this.#file.isSample ? "cells" : formatCount(words.length, "cell");
      const values = `${count} like ${quote(words[0].text)}`;
      this.omissions.push(`${subject} has no value for ${values}.`);
    }
    return blanks.length > 0 ? { ...field, optional: true } : field;
  }
}

function isCell(node: Node): node is Scalar {
  return node.kind === "cell";
}

/** Parses a column's cells as lists or objects, if every cell holds one. */
function unpackCells(nodes: Node[], name: string): Node[] {
  if (!nodes.every(isCell)) return nodes;
  const all = (pattern: RegExp) => nodes.every(({ text }) => pattern.test(text));
  const some = (pattern: RegExp) => nodes.some(({ text }) => pattern.test(text));
  if (all(/^\{.*\}$/s)) {
    const objects = nodes.map((it) => unpack({ type: "json" }, it));
    return objects.every(({ kind }) => kind === "mapping") ? objects : nodes;
  }
  // `[redacted]` is not a list, and `Smith, John` is one only under a name such as `tags`.
  const areBracketed = all(/^\[.*\]$/s) && some(/[,;"']/);
  if (!areBracketed && !(listName.test(name) && some(/\p{L}\s*[,;|]/u) && !some(/^\d+,\d+$/)))
    return nodes;
  const lists = nodes.map((it) => unpack({ type: "string", list: true }, it));
  if (!lists.every((it) => it.kind === "list")) return nodes;
  // Items of other kinds would make the field `json`, for which only JSON is unpacked.
  const items = lists.flatMap((it) => it.items);
  const areScalars = items.every((it) => isScalar(it) && it.kind !== "null");
  return areScalars || nodes.every((it) => unpack({ type: "json" }, it) !== it) ? lists : nodes;
}

/** Whether the property names are data: there are many, and each object has few of them. */
function isDictionary(properties: readonly Property[], objects: number): boolean {
  const used = properties.reduce((sum, { nodes }) => sum + nodes.length, 0);
  const { length } = properties;
  return length > limits.fields || (length > 20 && used < (length * objects) / 4);
}

/** Returns why the reader rejects these nodes as `json`, such as a number with too many digits. */
function jsonProblem(field: Field, key: Scalar, nodes: readonly Node[]): string | undefined {
  let problem: string | undefined;
  const drafter = new Drafter((_, message) => (problem ??= message));
  const fields = { value: { ...field, column: key.text } };
  for (const value of field.type === "json" ? nodes : [])
    drafter.draft(fields, { ...key, kind: "mapping", entries: [{ key, value }] });
  return problem;
}
