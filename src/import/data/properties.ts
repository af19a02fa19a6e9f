import { groupBy } from "../../model/group-by.js";
import { asciiSnakeCase } from "../../naming/words.js";
import { quote } from "../../runtime/text/wording.js";
import type { Mapping, Node, Scalar } from "../../runtime/values/data-node.js";
import { NameAllocator } from "../names.js";
import type { DataText } from "./text.js";

/** One property, with its values from all the objects that have it. */
export interface Property {
  readonly key: Scalar;
  readonly nodes: Node[];
}

export interface NamedProperty extends Property {
  readonly name: string;
  readonly column: string | undefined;
}

/** A stored name cannot be empty. Header matching ignores `_`, so this matches an empty header. */
export const unnamedColumn = "_";

/** `Name` and `name` are one property, as they are to the server, unless an object has both. */
export function propertiesOf(objects: readonly Mapping[]): Property[] {
  const ambiguous = new Set<string>();
  for (const { entries } of objects) {
    const seen = new Set<string>();
    for (const { key } of entries) (seen.has(folded(key)) ? ambiguous : seen).add(folded(key));
  }
  const properties = new Map<string, Property>();
  for (const { entries } of objects) {
    for (const { key, value } of entries) {
      const identity = ambiguous.has(folded(key)) ? key.text : folded(key);
      const property = properties.get(identity) ?? { key, nodes: [] };
      properties.set(identity, property);
      property.nodes.push(value);
    }
  }
  return [...properties.values()].sort((a, b) => a.key.start - b.key.start);
}

function folded({ text }: Scalar): string {
  return text.trim().toLowerCase();
}

export function nameProperties(properties: readonly Property[], file: DataText): NamedProperty[] {
  const storedAs = ({ key }: Property) => (folded(key) === "" ? unnamedColumn : key.text);
  const byColumn = groupBy(properties, (it) => storedAs(it).toLowerCase());
  // Databases ignore case, so `n` and `N` cannot both be columns. They are matched by field name
  // instead.
  const caseDuplicates = [...byColumn.values()].filter((group) => group.length > 1).flat();
  const invalid = caseDuplicates.find(
    ({ key }) => !/^[a-z]\w{0,63}$/i.test(key.text) || key.text in {},
  );
  if (invalid) {
    const message = `${quote(invalid.key.text)} differs from another name only in case`;
    file.refuse(invalid.key, message, "rename one");
  }
  // A name that is already valid is not given to another property.
  const isValid = ({ key: { text } }: Property) =>
    /^[a-z]\w{0,63}$/.test(text) && asciiSnakeCase(text) === text && !(text in {});
  const kept = new Set([...caseDuplicates, ...properties.filter(isValid)]);
  const names = new NameAllocator("field", { taken: [...kept].map(({ key }) => key.text) });
  const columns = new NameAllocator("field", { taken: [...byColumn.keys()] });
  return properties.map((it) => {
    const { text } = it.key;
    if (!kept.has(it))
      return { ...it, name: names.claim(text.trim() || "unnamed"), column: storedAs(it) };
    const isFirst = byColumn.get(text.toLowerCase())?.[0] === it;
    return { ...it, name: text, column: isFirst ? undefined : columns.claim(text) };
  });
}
