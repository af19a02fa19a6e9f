import { isComparableScalar } from "../../model/field-rules.js";
import { typeDefaults } from "../../model/type-defaults.js";
import { looksSecret } from "../../naming/secrets.js";
import { uniqueKeyOf } from "../../runtime/values/compare.js";
import { type Field, type Fields, isTemporal } from "../../runtime/values/field.js";
import type { Values } from "../../runtime/values/json.js";

const keyName = /^(?:uuid|guid|key|code|sku|slug|isbn(?:_?1[03])?|ean|username)$/;
const idName = /(?:^|_)(?:id|uuid|key|code|no|number|ref|sku)$|^[a-z]{3,}id$/;
const personName = /^(?:first|last|given|family|sur)_?name$/;
const periodName = /^(?:year|quarter|month|week|day|hour)$/;

/** Keys are usually in the first columns. Further right, unique values are a coincidence. */
const leadingColumns = 4;
/** With fewer records, a date or a pair of values may be unique by chance. */
const minRecordsForNaturalKey = 20;

export function canBeKey(field: Field): boolean {
  return isComparableScalar(field) && !field.optional && typeDefaults[field.type].canBeKey;
}

/**
 * Returns each group of fields that is unique and looks intended as a key, best first. Every later
 * write must keep the key unique.
 */
export function keysOf(
  entity: string,
  fields: Fields,
  records: readonly Values[],
  isWritten: boolean,
): string[][] {
  const distinct = (names: string[]) =>
    new Set(records.map((record) => uniqueKeyOf(fields, names, record))).size;
  const usable = Object.entries(fields)
    .map(([name, field], at) => ({ name, field, at }))
    .filter(
      ({ name, field }) => canBeKey(field) && !looksSecret(name, field) && !personName.test(name),
    )
    .filter(({ name }) => records.every((record) => isLabel(record[name])));
  const where = (predicate: (it: (typeof usable)[number]) => boolean) =>
    usable.filter(predicate).map(({ name }) => [name]);
  const isId = ({ name, field }: (typeof usable)[number]) =>
    idName.test(name) || field.type === "uuid";
  const isPeriod = ({ name, field }: (typeof usable)[number]) =>
    isTemporal(field) || periodName.test(name);

  const explicit = [
    ...where(({ name }) => name === "id"),
    ...where(({ name }) => name.replaceAll("_", "") === `${entity.replaceAll("_", "")}id`),
    ...where((it) => it.at === 0 && isId(it)),
    ...where(({ name }) => keyName.test(name)),
  ];
  const isUnique = (names: string[]) => distinct(names) === records.length;
  const uniqueAmong = (all: string[][]) =>
    [...new Map(all.map((it) => [it.join(), it])).values()].filter(isUnique);
  const found = uniqueAmong(explicit);
  if (isWritten && records.length < minRecordsForNaturalKey) return found;

  const parts = usable.filter(
    (it) =>
      it.at < leadingColumns &&
      (isId(it) || isPeriod(it)
        ? !isUnique([it.name])
        : it.field.type !== "integer" && distinct([it.name]) <= records.length / 2),
  );
  const natural = [
    ...where((it) => it.at === 0 && (isPeriod(it) || (!isWritten && it.field.type !== "integer"))),
    ...subsets(parts)
      .filter((group) => group.length > 1 && group.some((it) => isId(it) || isPeriod(it)))
      .sort((a, b) => a.length - b.length)
      .map((group) => group.map(({ name }) => name)),
  ];
  return uniqueAmong([...found, ...natural]);
}

function isLabel(value: unknown): boolean {
  return typeof value !== "string" || (value.trim() !== "" && value.length <= 100);
}

function subsets<Item>(items: readonly Item[]): Item[][] {
  return items.reduce<Item[][]>((all, item) => [...all, ...all.map((it) => [...it, item])], [[]]);
}
