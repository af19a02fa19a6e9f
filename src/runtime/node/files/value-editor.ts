import { isDeepStrictEqual } from "node:util";
import { ToolError } from "../../common/errors.js";
import { type Matcher, matcherFor } from "../../data/names.js";
import { type Field, type Fields, isNumeric } from "../../values/field.js";
import { isValues, type Json, textOf, type Values } from "../../values/json.js";
import { isInside, isWithin } from "../../values/paths.js";
import { type Container, type Member, openContainer, setValue } from "./json-tree.js";

/**
 * A field's location in an object. A nested field may be a separate property, such as `price.low`.
 */
interface Place {
  readonly object: Container;
  readonly match: Matcher;
  readonly path: string;
  readonly label: string;
}

/** Changes the properties whose values differ, and leaves the others as they were written. */
export function merge(object: Container, fields: Fields, before: Values, after: Values): void {
  const match = matcherFor(fields);
  for (const [path, field] of Object.entries(fields))
    write({ object, match, path, label: field.column ?? path }, field, before[path], after[path]);
}

function write(place: Place, field: Field, old: Json | undefined, value: Json | undefined): void {
  if (isDeepStrictEqual(old, value)) return;
  const { object, match, path, label } = place;
  const pathOf = ({ name = "" }: Member) => match(name)?.path ?? "";
  const whole = [...object.members].find((member) => pathOf(member) === path);
  const parts = [...object.members].filter((member) => isInside(pathOf(member), path));
  if (parts.length > 0 && isValues(value) && Object.keys(value).length > 0) {
    const [before, inner] = [isValues(old) ? old : {}, whole && openContainer(whole)];
    const inside: { [name: string]: Field } = {};
    for (const [name, part] of Object.entries(field.fields ?? {})) {
      const at = { ...place, path: `${path}.${name}`, label: `${label}.${part.column ?? name}` };
      const isSeparate = parts.some((member) => isWithin(pathOf(member), at.path));
      if (isSeparate || !inner) write(at, part, before[name], value[name]);
      else inside[name] = part;
    }
    if (inner) merge(inner, inside, before, value);
    return;
  }
  for (const member of parts) object.remove(member);
  // Without a property, the next load would bring an emptied field's default back.
  const written = value === undefined && field.default !== undefined ? null : value;
  if (written === undefined) return whole && object.remove(whole);
  if (whole) replace(whole, field, old, written);
  else object.add(label, withStoredNames(field, written));
}

function replace(member: Member, field: Field, old: Json | undefined, value: Json): void {
  const inner = openContainer(member);
  if (inner && field.list && Array.isArray(old) && Array.isArray(value)) {
    replaceItems(inner, { ...field, list: false }, old, value);
  } else if (inner && field.fields && isValues(old) && isValues(value)) {
    merge(inner, field.fields, old, value);
  } else if (/^-?\d/.test(member.value.toString()) && isNumeric(field) && !field.list) {
    // A decimal that was written as a number stays a number, with all its digits.
    member.value = textOf(value);
  } else {
    setValue(member, withStoredNames(field, value));
  }
}

/**
 * An unchanged item keeps its text, even if it moves. Items have no keys, so a changed item cannot
 * be distinguished from a replaced one. Such a write is refused if it would lose or move undeclared
 * properties.
 */
function replaceItems(list: Container, field: Field, old: Json[], items: Json[]): void {
  const members = [...list.members];
  const equals = new Map<string, number[]>();
  for (const [index, text] of old.map((item) => JSON.stringify(item)).entries())
    if (!equals.get(text)?.push(index)) equals.set(text, [index]);
  const sources = items.map((item) => equals.get(JSON.stringify(item))?.shift());
  const taken = new Set(sources);

  const undeclared = members.map((member) => undeclaredIn(member, field));
  const hasUndeclared = undeclared.some(({ length }) => length > 0);
  for (const [index, item] of old.entries()) {
    if (!hasUndeclared || taken.has(index)) continue;
    const duplicates = old.flatMap((other, at) =>
      taken.has(at) && isDeepStrictEqual(other, item) ? [undeclared[at] ?? []] : [],
    );
    const own = undeclared[index] ?? [];
    if (own.length > 0 && taken.has(undefined))
      refuse(list, index, "To replace the item, remove it in one write and add in another");
    if (duplicates.some((duplicate) => textsOf(duplicate) !== textsOf(own)))
      refuse(list, index, "Equal items differ in them, so keep or remove all of those");
  }

  const order = items.map((item, index) => {
    const isInPlace = old.length === items.length && !taken.has(index);
    const member = members[sources[index] ?? (isInPlace ? index : -1)];
    if (member && sources[index] === undefined) replace(member, field, old[index], item);
    return member ?? list.add(undefined, withStoredNames(field, item));
  });
  list.arrange(order);
}

/** Returns the properties in a value, at any depth, that the spec does not know. */
function undeclaredIn(member: Member, field: Field): Member[] {
  const inner = field.fields && openContainer(member);
  if (!inner || !field.fields) return [];
  const match = matcherFor(field.fields);
  return [...inner.members].flatMap((part) => {
    const declared = inner.isList ? field : match(part.name ?? "")?.field;
    return declared ? undeclaredIn(part, declared) : [part];
  });
}

function textsOf(members: readonly Member[]): string {
  return members.map(({ label, value }) => label + value.toString()).join();
}

function refuse(list: Container, index: number, advice: string): never {
  throw new ToolError(
    "conflict",
    `${list.holder?.name ?? "list"}[${index}]: its file has properties there that this server does not know, and this write could lose them or give them to another item. Nothing was changed. ${advice}; or a person can declare them in the spec.`,
  );
}

/** Returns the value with its nested fields under their stored names. */
function withStoredNames({ fields }: Field, value: Json): Json {
  if (!fields) return value;
  if (Array.isArray(value))
    return value.map((item) => withStoredNames({ type: "object", fields }, item));
  if (!isValues(value)) return value;
  return Object.fromEntries(
    Object.entries(fields).map(([name, part]) => [
      part.column ?? name,
      value[name] === undefined ? undefined : withStoredNames(part, value[name]),
    ]),
  );
}
