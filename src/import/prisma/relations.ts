import type { ForeignKey } from "../../database/catalog/catalog.js";
import { code, suggest } from "../../diagnostics/diagnostic.js";
import { groupBy } from "../../model/group-by.js";
import { fieldsIn, type Schema } from "./schema.js";
import {
  attributeOf,
  type Block,
  type Expression,
  fail,
  type FieldNode,
  isIgnored,
  mainArgument,
  namedArgument,
} from "./syntax.js";

/** A model's field that leads to another model. */
export interface Side {
  readonly model: Block;
  readonly field: FieldNode;
}

/** A relation whose `from` side holds the foreign key. */
export interface Reference {
  readonly from: Side;
  readonly to: Side;
  readonly fields: readonly FieldNode[];
  readonly targets: readonly FieldNode[];
  readonly onDelete: ForeignKey["onDelete"];
}

/** A relation of two lists, for which Prisma keeps a table with the columns `A` and `B`. */
export interface ManyToMany {
  readonly name: string;
  readonly sides: readonly [a: Side, b: Side];
}

const deleteRules = new Map<string, ForeignKey["onDelete"]>([
  ["Cascade", "cascade"],
  ["Restrict", "restrict"],
  ["NoAction", "restrict"],
  ["SetNull", "clear"],
  ["SetDefault", "set default"],
]);

const argumentOf = ({ field }: Side, label: string) =>
  namedArgument(attributeOf(field, "relation"), label);
const nameOf = ({ field }: Side) => mainArgument(attributeOf(field, "relation"), "name")?.text;
const byCodeUnit = (a: string, b: string) => Number(a > b) - Number(a < b);

/** Pairs each relation field with its opposite. */
export function relationsOf({ models }: Schema): { references: Reference[]; links: ManyToMany[] } {
  const allSides = [...models.values()].flatMap((model) =>
    model.fields.filter(({ type }) => models.has(type.text)).map((field) => ({ model, field })),
  );
  const groups = groupBy(allSides, (side) =>
    JSON.stringify([nameOf(side), ...[side.model.name, side.field.type.text].sort()]),
  );
  const references: Reference[] = [];
  const links: ManyToMany[] = [];
  for (const sides of groups.values()) {
    const [a, b] = pairOf(sides);
    const [from, to] = argumentOf(a, "fields") ? [a, b] : [b, a];
    const [fields, targets] = [argumentOf(from, "fields"), argumentOf(from, "references")];
    if (fields && targets) references.push(referenceOf(from, to, fields, targets));
    else if (!a.field.isList || !b.field.isList)
      fail(
        (from.field.isList ? to : from).field.place,
        "this relation needs `fields` and `references` in its `@relation`",
      );
    else if (!isIgnored(a.field) || !isIgnored(b.field))
      links.push({ name: nameOf(a) ?? `${a.model.name}To${b.model.name}`, sides: [a, b] });
  }
  return { references, links };
}

/** Returns the two sides in Prisma's order: by model, and within one model by field. */
function pairOf(sides: readonly Side[]): [Side, Side] {
  const [a, b, third] = [...sides].sort(
    (x, y) => byCodeUnit(x.model.name, y.model.name) || byCodeUnit(x.field.name, y.field.name),
  );
  if (!a) throw new Error("A relation has at least one side.");
  const { name, type, place } = a.field;
  if (!b)
    fail(
      place,
      `${code(name)} has no opposite field in ${code(type.text)}`,
      "`prisma format` adds one",
    );
  if (third || b.model.name !== type.text)
    fail(
      place,
      `several relations join ${code(a.model.name)} and ${code(type.text)}`,
      'name each on both sides, as in `@relation("Author")`',
    );
  return [a, b];
}

function referenceOf(from: Side, to: Side, own: Expression, other: Expression): Reference {
  const [fields, targets] = [fieldsIn(own, from.model), fieldsIn(other, to.model)];
  if (fields.length === 0 || fields.length !== targets.length)
    fail(own.place, "`fields` and `references` must name the same number of fields");
  const rule = argumentOf(from, "onDelete");
  const isClearable = fields.every(({ isOptional }) => isOptional);
  const onDelete = rule
    ? (deleteRules.get(rule.text) ??
      fail(
        rule.place,
        "this is not a rule for `onDelete`",
        suggest(rule.text, [...deleteRules.keys()]),
      ))
    : isClearable
      ? "clear"
      : "restrict";
  return { from, to, fields, targets, onDelete };
}
