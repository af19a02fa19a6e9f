import { type Difference, matchProperties, removalMessage } from "./change.js";
import type { Schema } from "./document.js";

function typeOf({ type, items }: Schema): string {
  return items ? `list of ${typeOf(items)}` : (type ?? "any");
}

/** Outputs may only narrow: whatever `after` promises, `before` must allow. */
export function* fieldChanges(owner: string, before: Schema, after: Schema): Generator<Difference> {
  const { kept, added, removed } = matchProperties(before, after, typeOf);
  for (const { name, renamedTo } of removed)
    yield {
      rule: "output-removed",
      at: `${owner}.${name}`,
      message: removalMessage("result's field", renamedTo),
    };
  for (const [name] of added)
    yield { rule: "added", at: `${owner}.${name}`, message: "the result's field is new" };
  for (const [name, old, next] of kept) {
    const at = `${owner}.${name}`;
    const [was, is] = [before, after].map(({ required = [] }) => required.includes(name));
    if (was && !is) yield { rule: "output-widened", at, message: "the result may now lack it" };
    if (is && !was) yield { rule: "output-narrowed", at, message: "the result now always has it" };
    yield* valueChanges(at, old, next);
  }
}

function* valueChanges(at: string, before: Schema, after: Schema): Generator<Difference> {
  const [was, is] = [typeOf(before), typeOf(after)];
  if (before.items && after.items) yield* valueChanges(at, before.items, after.items);
  else if (was === is) yield* fieldChanges(at, before, after);
  else {
    const isNarrower = was === "any" || (was === "number" && is === "integer");
    const message = `its type in the result changes from ${was} to ${is}`;
    yield { rule: isNarrower ? "output-narrowed" : "output-widened", at, message };
  }
}

function formatOf({ required = [], properties = {} }: Schema): string | undefined {
  if (!("hint" in properties)) return undefined;
  return { "columns,rows": "table", items: "objects" }[required.join()];
}

interface Result {
  readonly schema: Schema;
  /** A record of a default page. */
  readonly row: Schema | undefined;
}

export function* resultChanges(at: string, before: Result, after: Result): Generator<Difference> {
  const [was, is] = [formatOf(before.schema), formatOf(after.schema)];
  if (was !== undefined && is !== undefined && was !== is) {
    yield { rule: "format-changed", at, message: `the format changes from ${was} to ${is}` };
    return;
  }
  // The fields of a list's records are reported under their own names in every format.
  const unwrapped = (it: Difference) =>
    was === "objects" ? { ...it, at: it.at.replace(`${at}.items.`, `${at}.`) } : it;
  yield* [...fieldChanges(at, before.schema, after.schema)].map(unwrapped);
  if (!before.row || !after.row) return;
  yield* fieldChanges(at, before.row, after.row);
  const [old = [], next = []] = [before.row, after.row].map((it) =>
    Object.keys(it.properties ?? {}),
  );
  const keepsAllColumns = old.every((name) => next.includes(name));
  const moved = old.find((name, index) => next[index] !== name);
  if (is === "table" && keepsAllColumns && moved !== undefined)
    yield {
      rule: "columns-moved",
      at,
      message: `the columns from ${moved} on have other positions`,
    };
}
