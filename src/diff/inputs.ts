import { isDeepStrictEqual } from "node:util";
import { quote, joinList } from "../runtime/text/wording.js";
import { compare } from "../runtime/values/compare.js";
import { mapFields } from "../runtime/values/field.js";
import { type Difference, matchProperties, removalMessage } from "./change.js";
import type { Detail, Schema } from "./document.js";

/** Adds the types and limits of the values that are sent as strings to a schema. */
export function withStringFormats(
  schema: Schema,
  strings: Detail["strings"] = {},
  path = "",
): Schema {
  const { items, properties } = schema;
  if (items) return { ...schema, items: withStringFormats(items, strings, path) };
  if (!properties) return { ...schema, ...(Object.hasOwn(strings, path) && strings[path]) };
  const inner = (it: Schema, name: string) =>
    withStringFormats(it, strings, path ? `${path}.${name}` : name);
  return { ...schema, properties: mapFields(properties, inner) };
}

/** Inputs may only widen: whatever `before` accepts, `after` must. */
export function* argumentChanges(
  owner: string,
  before: Schema,
  after: Schema,
): Generator<Difference> {
  const { kept, added, removed } = matchProperties(before, after, typeOf);
  for (const { name, renamedTo } of removed)
    yield {
      rule: "argument-removed",
      at: `${owner}.${name}`,
      message: removalMessage("argument", renamedTo),
    };
  for (const [name] of added) {
    const at = `${owner}.${name}`;
    yield after.required?.includes(name)
      ? { rule: "argument-required", at, message: "the argument is new and required" }
      : { rule: "added", at, message: "the argument is new and optional" };
  }
  for (const [name, old, next] of kept) {
    const at = `${owner}.${name}`;
    const [was, is] = [before, after].map(({ required = [] }) => required.includes(name));
    const found = [...valueChanges(at, old, next)];
    if (is && !was) found.push({ rule: "argument-required", at, message: "it is now required" });
    else if (was && !is)
      found.push({ rule: "argument-widened", at, message: "it is now optional" });
    else if (!isDeepStrictEqual(old.default, next.default)) {
      const message = `the default changes from ${quote(old.default)} to ${quote(next.default)}`;
      found.push({ rule: "default-changed", at, message });
    }
    // A description repeats its argument's limits, so it changes with them.
    if (old.description !== next.description && !found.some((it) => it.at === at))
      found.push({ rule: "reworded", at, message: "the description changes" });
    yield* found;
  }
}

function typeOf({ type, format, items, enum: choices }: Schema): string {
  if (items) return `list of ${typeOf(items)}`;
  return choices ? "enum" : (format ?? type ?? "any");
}

function argumentChange(at: string, isWider: boolean, message: string): Difference {
  return { rule: isWider ? "argument-widened" : "argument-narrowed", at, message };
}

const limits = {
  minimum: -1,
  maximum: 1,
  scale: 1,
  minLength: -1,
  maxLength: 1,
  minItems: -1,
  maxItems: 1,
} as const;

const limitNames = Object.keys(limits).filter((it): it is keyof typeof limits => it in limits);

function* valueChanges(
  at: string,
  before: Schema,
  after: Schema,
  isItem = false,
): Generator<Difference> {
  const [was, is] = [typeOf(before), typeOf(after)];
  if (before.items && after.items) yield* valueChanges(at, before.items, after.items, true);
  else if (was !== is) {
    // `string` is not wider than `json`, which accepts objects. Nor is it wider as a list's item,
    // because a list of strings does not accept a lone item as other lists do.
    const isWider =
      (before.type === "string" && was !== "json" && !isItem && is === "string") ||
      ["integer number", "bigint decimal"].includes(`${was} ${is}`);
    yield argumentChange(at, isWider, `the type changes from ${was} to ${is}`);
    if (!isWider) return;
  } else if (before.properties) yield* argumentChanges(at, before, after);
  else if (before.enum && after.enum) yield* choiceChanges(at, before.enum, after.enum);

  for (const name of limitNames) {
    const [old, next] = [before[name], after[name]];
    // A count is never below 0, so a minimum of 0 is the same as no minimum.
    const none = name === "minLength" || name === "minItems" ? 0 : undefined;
    const [from, to] = [old ?? none, next ?? none];
    if (from === to) continue;
    const isWider =
      to === undefined ||
      (from !== undefined && compare({ type: "decimal" }, to, from) * limits[name] >= 0);
    yield argumentChange(at, isWider, `${name} changes from ${old ?? "none"} to ${next ?? "none"}`);
  }
  // Patterns are not compared for inclusion, so any new pattern counts as narrower.
  if (before.pattern !== after.pattern) {
    const message = `the pattern changes from ${quote(before.pattern)} to ${quote(after.pattern)}`;
    yield argumentChange(at, after.pattern === undefined, message);
  }
}

function* choiceChanges(at: string, before: string[], after: string[]): Generator<Difference> {
  const beyond = (all: string[], others: ReadonlySet<string>) => {
    const only = all.filter((it) => !others.has(it));
    const shown = only.slice(0, 6).map(quote);
    return joinList(only.length > 6 ? [...shown, `${only.length - 6} more`] : shown, "and");
  };
  const [lost, gained] = [beyond(before, new Set(after)), beyond(after, new Set(before))];
  if (lost) yield argumentChange(at, false, `it no longer accepts ${lost}`);
  if (gained) yield argumentChange(at, true, `it now accepts ${gained}`);
}
