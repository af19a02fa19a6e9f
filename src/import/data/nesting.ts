import { asciiSnakeCase } from "../../naming/words.js";
import { parseDateTime } from "../../runtime/data/dates.js";
import { type Entry, isScalar, type Mapping } from "../../runtime/values/data-node.js";

/** An object, and the keys that lead to it. */
interface NestedObject {
  readonly keys: readonly string[];
  readonly entries: readonly Entry[];
}

const maxKeyDepth = 4;

/** Returns a property name for each level of keys above the records, outermost first. */
export function nestingKey(root: Mapping): string[] {
  const levels: NestedObject[][] = [];
  let level = nextLevel([{ keys: [], entries: root.entries }]);
  for (; level && levels.length < maxKeyDepth; level = nextLevel(level)) levels.push(level);
  // Records share properties. The objects inside one record, such as `address` and `job`, do not.
  const records = [...levels].reverse().find(shareProperties) ?? levels[0] ?? [];
  const properties = new Set(records.flatMap(({ entries }) => entries.map(({ key }) => key.text)));
  const taken = new Set([...properties].map(letters));
  const names: string[] = [];
  const depth = records[0]?.keys.length ?? 1;
  for (let at = 0; at < depth; at++) {
    const repeated = records[0]?.entries
      .map(({ key }) => key.text)
      .find((it) => !names.includes(it) && records.every((record) => repeats(record, it, at)));
    const areDates = records.every(({ keys }) => parseDateTime(keys[at] ?? "", "day first"));
    const preferred = areDates ? "date" : at === depth - 1 ? "key" : "group";
    let name = preferred;
    for (let count = 2; taken.has(letters(name)); count++) name = `${preferred}_${count}`;
    taken.add(letters(name));
    names.push(repeated ?? name);
  }
  return names;
}

/** Returns the next level, if it consists only of objects. */
function nextLevel(level: NestedObject[]): NestedObject[] | undefined {
  const next: NestedObject[] = [];
  for (const { keys, entries } of level) {
    if (entries.length === 0) return undefined;
    for (const { key, value } of entries) {
      if (value.kind !== "mapping") return undefined;
      next.push({ keys: [...keys, key.text], entries: value.entries });
    }
  }
  return next;
}

function shareProperties(level: NestedObject[]): boolean {
  const counts = new Map<string, number>();
  for (const { key } of level.flatMap(({ entries }) => entries))
    counts.set(key.text, (counts.get(key.text) ?? 0) + 1);
  return [...counts.values()].some((count) => count > level.length / 2);
}

function repeats({ keys, entries }: NestedObject, property: string, at: number): boolean {
  return entries.some(
    ({ key, value }) => key.text === property && isScalar(value) && value.text === keys[at],
  );
}

function letters(name: string): string {
  return asciiSnakeCase(name).replaceAll("_", "");
}
