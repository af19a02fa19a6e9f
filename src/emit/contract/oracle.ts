import type { Entity } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import type { FixedCondition } from "../../model/tools/tool.js";
import { fold, foldedWords } from "../../runtime/text/fold.js";
import { compare } from "../../runtime/values/compare.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";

// Computes what a search should find without using the store, because the store is under test.

/** Reads paths of an entity's sample records, including paths across references. */
export interface SampleReader {
  readonly entity: Entity;
  valueAt(record: Values, path: string): Json | undefined;
}

export function meetsCondition(
  reader: SampleReader,
  record: Values,
  [path, operator, operand]: FixedCondition,
): boolean {
  const field = fieldOf(reader.entity.table, path);
  const value = reader.valueAt(record, path);
  if (operator === "missing") return (value === undefined) === operand;
  if (operator === "ne") return !meetsCondition(reader, record, [path, "eq", operand]);
  const passes = (item: Json): boolean => {
    if (operator === "prefix") return fold(textOf(item)).startsWith(fold(textOf(operand)));
    if (operator === "contains" && !field.list)
      return fold(textOf(item)).includes(fold(textOf(operand)));
    if (Array.isArray(operand)) return operand.some((choice) => compare(field, item, choice) === 0);
    const order = compare(field, item, operand);
    return {
      eq: order === 0,
      in: order === 0,
      contains: order === 0,
      lt: order < 0,
      lte: order <= 0,
      gt: order > 0,
      gte: order >= 0,
    }[operator];
  };
  return itemsOf(value).some(passes);
}

export function itemsOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined ? [] : [value];
}

export function hasWords(
  reader: SampleReader,
  record: Values,
  paths: readonly string[],
  words: string,
): boolean {
  const text = fold(
    paths.flatMap((path) => itemsOf(reader.valueAt(record, path)).map(textOf)).join(" "),
  );
  return foldedWords(words).every((word) => text.includes(word));
}

/** Empty values come last in both directions, and the key breaks ties. */
export function comparatorFor(
  reader: SampleReader,
  sort: string | undefined,
): (a: Values, b: Values) => number {
  const { table } = reader.entity;
  return (a, b) => {
    for (const step of [...(sort === undefined ? [] : [sort]), ...table.key]) {
      const path = step.replace(/^-/, "");
      const [left, right] = [reader.valueAt(a, path), reader.valueAt(b, path)];
      const order =
        left === undefined || right === undefined
          ? Number(left === undefined) - Number(right === undefined)
          : compare(fieldOf(table, path), left, right) * (step === path ? 1 : -1);
      if (order !== 0) return order;
    }
    return 0;
  };
}
