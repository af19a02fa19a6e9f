import type { Field, Fields } from "../values/field.js";

/**
 * Normalizes a name for matching, because people write `Unit Price` or `unitPrice` for
 * `unit_price`.
 */
export function normalizeName(name: string): string {
  return name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_.-]+/g, "");
}

export interface Match {
  readonly path: string;
  readonly field: Field;
}

export type Matcher = (name: string) => Match | undefined;

const matchers = new WeakMap<Fields, Matcher>();

/** Finds the field that a header or property means: by `column`, by name, or by a dotted path. */
export function matcherFor(fields: Fields): Matcher {
  const known = matchers.get(fields);
  if (known) return known;
  // Later entries win, so a stored name beats a field's name, and a field beats a part of one.
  const named = acceptedNames(fields).reverse();
  const exact = new Map(named);
  const loose = new Map(named.map(([name, match]) => [normalizeName(name), match]));
  const matcher: Matcher = (name) =>
    exact.get(name) ?? exact.get(name.trim()) ?? loose.get(normalizeName(name));
  matchers.set(fields, matcher);
  return matcher;
}

function acceptedNames(fields: Fields): [string, Match][] {
  const entries = Object.entries(fields);
  const own = [
    ...entries.map(([path, field]): [string, Match] => [field.column ?? path, { path, field }]),
    ...entries.flatMap(([path, field]): [string, Match][] =>
      field.column ? [[path, { path, field }]] : [],
    ),
  ];
  const parts = own.flatMap(([outer, { path, field }]) =>
    acceptedNames(field.list ? {} : (field.fields ?? {})).map(([inner, part]): [string, Match] => [
      `${outer}.${inner}`,
      { path: `${path}.${part.path}`, field: part.field },
    ]),
  );
  return [...own, ...parts];
}
