import type { Node } from "libpg-query";
import { shorten } from "../../text/wording.js";
import { isBinary } from "../../values/field.js";
import type { Origin } from "../lineage.js";
import { refuse } from "../query-error.js";
import { findNamed, sqlTypeOf } from "../schema.js";
import type { Column, Expression, Leaf } from "../tree.js";
import { nameAdvice } from "./advice.js";
import { castTo } from "./coercion.js";
import type { Binder, Scope } from "./scope.js";
import { textIn } from "./syntax.js";

// Lists, objects and JSON. Their texts differ between engines, so a query reaches only their parts.

export function refuseOpaque({ path, field }: Origin): never {
  if (field.list)
    refuse(`${path} is a list. Write 'x' = any(${path}), unnest(${path}) or cardinality(${path}).`);
  const [part] = Object.keys(field.fields ?? {});
  if (part !== undefined) refuse(`${path} is an object. Use its parts, such as ${path}.${part}.`);
  const kind = isBinary(field) ? "bytes" : "JSON";
  return refuse(`${path} holds ${kind}, so it can only be selected or tested for null.`);
}

/** Returns a source with a row for each item of a list field. */
export function itemsOf(list: Expression, binder: Binder): { source: Leaf; column: Column } {
  const field = binder.lineage.originOf(list)?.field;
  if (!field?.list) refuse("This needs a field that is a list. For other values, write in (1, 2).");
  const item = { ...field, list: false };
  if (item.fields || item.type === "json" || isBinary(item))
    refuse("The items of this list can only be selected as a whole.");
  const source: Leaf = { kind: "items", id: binder.nextId(), list };
  binder.lineage.add(source);
  return { source, column: { kind: "column", type: sqlTypeOf(item), source: source.id, name: 0 } };
}

export function namedPartOf(object: Expression, name: string, binder: Binder): Expression {
  const leaf = object.kind === "column" ? binder.lineage.leaf(object.source) : undefined;
  if (object.kind !== "column" || leaf?.kind !== "table")
    refuse("Only an object field of a table has parts. Select the part in the inner query.");
  const parts = (binder.schema.find((it) => it.name === leaf.table)?.columns ?? []).filter((it) =>
    it.name.startsWith(`${object.name}.`),
  );
  const path = `${object.name}.${name}`;
  const [part] = findNamed(parts, path);
  const known = parts.map((it) => it.name);
  if (!part) refuse(`There is no column ${shorten(path)}.${nameAdvice(path, known, "parts")}`);
  return { ...object, type: part.type, name: part.name };
}

/** `address ->> 'city'` */
export function partOf(
  object: Node | undefined,
  key: Node | undefined,
  isText: boolean,
  scope: Scope,
): Expression {
  const { binder } = scope;
  const name = textIn(key) ?? refuse("Name the part in single quotes, or write address.city.");
  const part = namedPartOf(binder.anyValue(object, scope), name, binder);
  const isScalar = !binder.lineage.opaqueOriginOf(part);
  return isText && isScalar ? castTo("text", part, binder.environment) : part;
}

/** Returns undefined unless the node is an input that is a list. Its type is that of an item. */
export function bindListInput(node: Node | undefined, { binder }: Scope): Expression | undefined {
  const input =
    node && "ParamRef" in node ? binder.inputs.get(node.ParamRef.location ?? 0) : undefined;
  if (!input?.field.list) return undefined;
  return { kind: "input", type: sqlTypeOf({ ...input.field, list: false }), name: input.name };
}
