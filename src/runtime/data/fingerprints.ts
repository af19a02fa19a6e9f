import { hash } from "node:crypto";
import { Memo } from "../common/memo.js";
import { isScalar, type Mapping, type Node } from "../values/data-node.js";
import { fitsDouble } from "../values/decimal.js";
import { typeTraits } from "../values/field-types.js";
import { type Table, uniqueGroups } from "../values/table.js";
import { normalizeName } from "./names.js";

// A fingerprint has one token per non-empty property of a record: a hash of its name followed by a
// hash of its value. It depends only on the file, so it survives changes to the spec.

const nameLength = 3;
const tokenLength = 10;

const nameHashes = new Memo<string>(1000);
const digest = (text: string, length: number) => hash("sha256", text, "base64url").slice(0, length);
const nameHash = (name: string) =>
  nameHashes.get(name, () => digest(normalizeName(name), nameLength));
const nameIn = (token: string) => token.slice(0, nameLength);

export function fingerprintOf({ entries }: Mapping): string {
  return entries
    .filter(({ value }) => !isScalar(value) || (value.kind !== "null" && value.text !== ""))
    .map(
      ({ key, value }) => nameHash(key.text) + digest(contentOf(value), tokenLength - nameLength),
    )
    .sort()
    .join("");
}

/** Returns a text that does not depend on layout, property order or how a number is written. */
function contentOf(node: Node): string {
  if (node.kind === "list") return `[${node.items.map(contentOf).join()}]`;
  if (node.kind === "mapping") return `{${fingerprintOf(node)}}`;
  const isNumber = node.kind === "number" && fitsDouble(node.text);
  return JSON.stringify(isNumber ? String(Number(node.text)) : node.text);
}

function tokensOf(fingerprint: string): string[] {
  return Array.from({ length: fingerprint.length / tokenLength }, (_, at) =>
    fingerprint.slice(at * tokenLength, (at + 1) * tokenLength),
  );
}

function filterTokens(names: ReadonlySet<string>, fingerprint: string): string {
  return tokensOf(fingerprint)
    .filter((token) => names.has(nameIn(token)))
    .join("");
}

function indexesBy(keys: readonly string[]): Map<string, number[]> {
  const indexes = new Map<string, number[]>();
  for (const [index, key] of keys.entries())
    if (!indexes.get(key)?.push(index)) indexes.set(key, [index]);
  return indexes;
}

/** A rule that recognizes an edited record by properties whose values no other record shares. */
interface MatchRule {
  readonly names: ReadonlySet<string>;
  /**
   * These properties are not declared unique, so they are used only if they mostly are, and if half
   * of the record is unchanged.
   */
  readonly isGuess?: boolean;
}

/**
 * Returns, for each record, the index of its match in `earlier`. The first `currentCount` of those
 * were in the file last time. A record without a certain match gets undefined, because a new id is
 * safe and another record's id is not.
 */
export function matchRecords(
  table: Table,
  records: readonly string[],
  earlier: readonly string[],
  currentCount: number,
): (number | undefined)[] {
  if (earlier.length === 0 || records.length === 0) return [];
  // Usually nothing has been edited since the last start.
  if (records.every((it, index) => it === earlier[index])) return records.map((_, index) => index);
  const equal = indexesBy(earlier);
  for (const indexes of equal.values()) indexes.reverse();
  const matches = records.map((fingerprint) => equal.get(fingerprint)?.pop());
  const [taken, current] = [new Set(matches), earlier.slice(0, currentCount)];
  if (!taken.has(undefined) || current.every((_, index) => taken.has(index))) return matches;

  for (const { names, isGuess } of matchRules(table, current, records)) {
    const keyed = (all: readonly string[]) => indexesBy(all.map((it) => filterTokens(names, it)));
    const [before, after] = [keyed(current), keyed(records)];
    if (isGuess && (before.size < current.length * 0.9 || after.size < records.length * 0.9))
      continue;
    for (const [key, [index = 0, duplicate]] of after) {
      const [old, oldDuplicate] = before.get(key) ?? [];
      if (key === "" || old === undefined || (duplicate ?? oldDuplicate) !== undefined) continue;
      if (matches[index] !== undefined || taken.has(old)) continue;
      if (isGuess && !isHalfEqual(current[old] ?? "", records[index] ?? "")) continue;
      matches[index] = old;
      taken.add(old);
    }
  }
  return matches;
}

function matchRules(
  table: Table,
  before: readonly string[],
  after: readonly string[],
): MatchRule[] {
  const hashed = (names: readonly string[]) =>
    new Set(names.flatMap((name) => [name, table.fields[name]?.column ?? name]).map(nameHash));
  const [oldNames, newNames] = [namesIn(before), namesIn(after)];
  const common = new Set([...oldNames].filter((name) => newNames.has(name)));
  // Columns were only added, or only removed.
  const columns = common.size === Math.min(oldNames.size, newNames.size) ? [{ names: common }] : [];
  const unique = uniqueGroups(table).filter((group) =>
    group.every((name) => [...hashed([name])].some((it) => common.has(it))),
  );
  const texts = Object.entries(table.fields)
    .filter(([, field]) => typeTraits[field.type].isLabel && !field.list && !field.ref)
    .map(([name]) => name);
  const label = texts.find((name) =>
    /^(?:full_?)?name$|^(?:title|label|code|sku|slug)$/i.test(name),
  );
  return [
    ...unique.map((group) => ({ names: hashed(group) })),
    ...columns,
    { names: hashed(texts), isGuess: true },
    ...(label === undefined ? [] : [{ names: hashed([label]), isGuess: true }]),
  ];
}

function namesIn(fingerprints: readonly string[]): Set<string> {
  const names = new Set<string>();
  for (const fingerprint of fingerprints)
    for (const token of tokensOf(fingerprint)) names.add(nameIn(token));
  return names;
}

function isHalfEqual(a: string, b: string): boolean {
  const [tokens, others] = [tokensOf(a), new Set(tokensOf(b))];
  const equal = tokens.filter((token) => others.has(token)).length;
  return equal * 2 >= Math.min(tokens.length, others.size);
}
