import { type Member, membersOf } from "./links.js";
import { bare, keysOf, textOf, type Tree, treeOf } from "./tree.js";

/** The option that holds the source's name: `column` in an entity, and `as` in an HTTP tool. */
export type StoredKey = "column" | "as";

/** Returns a field as a mapping whose `type` has no `?`. */
function longForm(written: unknown): Tree {
  const field = textOf(written) === undefined ? treeOf(written) : { type: bare(written) };
  const type = textOf(field["type"]);
  return type?.endsWith("?") ? { ...field, type: type.slice(0, -1), optional: true } : { ...field };
}

/** Spells a field in the style of `model`, which is how it was written before. */
export function spelledLike(model: unknown, field: Tree): unknown {
  const type = textOf(field["type"]);
  const hasMark =
    type !== undefined &&
    field["optional"] === true &&
    (treeOf(model)["optional"] === undefined || treeOf(model)["type"] === undefined);
  const spelled = hasMark ? { ...field, type: `${type}?`, optional: undefined } : field;
  const isShort = keysOf(spelled).join() === "type" && treeOf(model)["type"] === undefined;
  return isShort ? spelled["type"] : spelled;
}

export function fieldsIn(section: unknown, key: StoredKey): Member[] {
  return membersOf(section, (name, written) => {
    const value = longForm(written);
    return value["computed"] === undefined
      ? { stored: textOf(value[key]) ?? name, value }
      : undefined;
  });
}

/** Two fields of one kind take the same options. */
export function kindOf({ type, enum: choices, ref, auto, list, fields }: Tree): string {
  return JSON.stringify([type, ref, auto, Boolean(choices), Boolean(list), Boolean(fields)]);
}
