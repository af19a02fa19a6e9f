import { typeDefaults } from "../model/type-defaults.js";
import { type FieldType, typesWhere, typeTraits } from "../runtime/values/field-types.js";
import { isNumeric, isTemporal } from "../runtime/values/field.js";
import type { DraftField, DraftFields } from "./fields.js";

/** A field that callers see and that has no nested fields with paths of their own. */
export interface Leaf extends DraftField {
  readonly path: string;
  readonly isKey: boolean;
}

export function leavesOf(fields: DraftFields, key: readonly string[], prefix = ""): Leaf[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const path = prefix + name;
    if (field.hidden) return [];
    return field.fields && !field.list
      ? leavesOf(field.fields, key, `${path}.`)
      : [{ ...field, path, isKey: key.includes(path) }];
  });
}

/** Makes a test of a leaf's type. References, enums and objects have no `type`, so they fail it. */
export function hasType(
  predicate: (field: { type: FieldType }) => boolean,
): (leaf: Leaf) => boolean {
  const types = new Set<string | undefined>(typesWhere(predicate));
  return ({ type }) => types.has(type);
}

export const isNumber = hasType(isNumeric);
export const isTime = hasType(isTemporal);
const isLabel = hasType(({ type }) => typeTraits[type].isLabel === true);
const isOpaque = hasType(({ type }) => typeDefaults[type].isOpaque);

function isNamed(words: string): (leaf: Leaf) => boolean {
  const pattern = new RegExp(`(?:^|[_.])(?:${words})$`);
  return ({ path }) => pattern.test(path);
}

const isTitle = isNamed("name|title|label|subject|headline|username|email|sku|slug");
const isStatus = isNamed("status|stage|type|kind|category|priority|role|genre");
const isPlace = isNamed("city|country|region|state|company");
const isMainNumber = isNamed("total|amount|price|salary|rating|score|quantity|balance|value");
const isDetail = isNamed(
  "(?:updated|modified|deleted)(?:_[a-z]+)?|last_update|rowguid|address(?:_?\\d)?|street|fax",
);

/**
 * The kinds of field from most to least informative, with how many of each rank above the next
 * kind.
 */
const priorities: [max: number, predicate: (leaf: Leaf) => boolean][] = [
  [Infinity, (it) => it.isKey],
  [2, (it) => isTitle(it) && isLabel(it)],
  [1, isStatus],
  [2, (it) => it.ref !== undefined],
  [1, (it) => isNumber(it) && isMainNumber(it)],
  [1, isTime],
  [2, isPlace],
  [2, (it) => it.enum !== undefined],
  [1, (it) => isTitle(it) || isStatus(it)],
  [Infinity, (it) => it.ref !== undefined],
  [Infinity, (it) => !it.optional && !isOpaque(it)],
  [Infinity, (it) => !it.optional],
  [Infinity, () => true],
];

/** Returns the fields that people call a record by: one name, or a first and a last name. */
export function labelsAmong(entity: string, leaves: readonly Leaf[]): Leaf[] {
  const texts = leaves.filter((it) => !it.isKey && !it.list && (isLabel(it) || it.type === "text"));
  const named = (...names: string[]) =>
    names.flatMap((name) => texts.filter(({ path }) => path === name));
  const person = named("first_name", "last_name");
  const [label] = [
    ...named("name", "title", "full_name", `${entity}_name`, "company_name", entity),
    ...texts.filter((it) => isTitle(it) && isLabel(it)),
  ];
  return person.length === 2 && label?.path !== "name" ? person : label ? [label] : [];
}

/** Sorts the leaves so that those that identify and describe a record come first. */
export function rankLeaves(leaves: readonly Leaf[]): Leaf[] {
  const chosen = new Set<Leaf>();
  const informative = leaves.filter((it) => it.isKey || !isDetail(it));
  for (const [max, predicate] of priorities) {
    const found = informative.filter((it) => !chosen.has(it) && predicate(it));
    for (const leaf of found.slice(0, max)) chosen.add(leaf);
  }
  return [...new Set([...chosen, ...leaves])];
}

/** Returns the paths of the highest-ranked leaves, in field order. */
export function topPaths(leaves: readonly Leaf[], max: number): string[] {
  const chosen = new Set(rankLeaves(leaves).slice(0, max));
  return leaves.filter((it) => chosen.has(it)).map(({ path }) => path);
}
