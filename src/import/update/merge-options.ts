import { code } from "../../diagnostics/diagnostic.js";
import { printInline } from "../print.js";
import type { Context } from "./context.js";
import { inEach, type Versions } from "./links.js";
import { interleave, isTree, keysOf, same, type Tree, treeOf, valueIn } from "./tree.js";

/** How to merge the keys that have rules of their own. */
export type Rules = Readonly<Record<string, (values: Versions<unknown>) => unknown>>;

export const keepOurs = ({ ours }: Versions<unknown>) => ours;

/** Merges mappings key by key. Where both sides changed a value, the user's stays. */
export function mergeOptions(
  trees: Versions<Tree>,
  path: readonly string[],
  context: Context,
  rules: Rules = {},
): Tree {
  const keys = interleave(keysOf(trees.ours), keysOf(trees.theirs), () => true);
  return Object.fromEntries(
    keys.map((key) => {
      const values = inEach((version) => valueIn(trees[version], key));
      const rule = Object.hasOwn(rules, key) ? rules[key] : undefined;
      return [key, rule ? rule(values) : mergeValue(values, [...path, key], context)];
    }),
  );
}

export function mergeValue(
  values: Versions<unknown>,
  path: readonly string[],
  context: Context,
): unknown {
  const { base, ours, theirs } = values;
  if (same(base, theirs) || same(ours, theirs)) return ours;
  if (same(ours, base)) return theirs;
  if (ours === undefined) return undefined;
  if (isTree(ours) && [base, theirs].every((it) => it === undefined || isTree(it)))
    return mergeOptions(
      inEach((it) => treeOf(values[it])),
      path,
      context,
    );
  reportKept(path, theirs, context);
  return ours;
}

export function reportKept(path: readonly string[], theirs: unknown, context: Context): void {
  const now = theirs === undefined ? "none" : code(printInline(theirs, false));
  context.findings.push({
    code: "kept-edit",
    path,
    message: `your ${code(path.at(-1) ?? "")} is kept, although the source has changed and now gives ${now}`,
    hint: "decide which is right",
  });
}

/** Takes out of `ours` what the source has lost, and adds what it has gained. */
export function mergeItems<Item>({ base, ours, theirs }: Versions<readonly Item[]>): Item[] {
  const [before, after] = [new Set(base), new Set(theirs)];
  const kept = ours.filter((it) => after.has(it) || !before.has(it));
  return interleave(kept, theirs, (it) => !before.has(it));
}
