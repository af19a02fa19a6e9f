import { code, suggest } from "../../diagnostics/diagnostic.js";
import { nearest } from "../../runtime/text/nearest.js";
import { scalarNames } from "./shapes.js";
import {
  type Block,
  type Declaration,
  describePlace,
  type Expression,
  fail,
  type FieldNode,
  storedName,
} from "./syntax.js";

/** The declarations of all files, by name. Every field's type is a scalar or one of them. */
export interface Schema {
  /** The models and the views. */
  readonly models: ReadonlyMap<string, Block>;
  readonly enums: ReadonlyMap<string, Block>;
}

const fieldAttributes = [
  "id",
  "unique",
  "default",
  "updatedAt",
  "map",
  "relation",
  "ignore",
  "shardKey",
];
const blockAttributes = [
  "id",
  "unique",
  "index",
  "fulltext",
  "map",
  "schema",
  "ignore",
  "shardKey",
];

/** `datasource` is the name that starts the attribute of a native type, as in `@db.Uuid`. */
export function schemaOf(blocks: readonly Block[], datasource: string): Schema {
  const declared = blocks.filter(({ kind }) => kind !== "datasource" && kind !== "generator");
  refuseDuplicates(declared, ({ name }) => name);
  const ofKinds = (...kinds: Block["kind"][]) =>
    new Map(declared.filter(({ kind }) => kinds.includes(kind)).map((it) => [it.name, it]));
  const schema = { models: ofKinds("model", "view"), enums: ofKinds("enum") };
  const types = new Set([...scalarNames, "Unsupported", ...declared.map(({ name }) => name)]);
  for (const block of declared) {
    const { kind, name, place, fields, values } = block;
    if (kind === "type") fail(place, `${code(name)} is a composite type, which only MongoDB has`);
    if (kind === "enum" && values.length === 0) fail(place, `the enum ${code(name)} has no values`);
    refuseUnknown(block.attributes, blockAttributes);
    refuseDuplicates([...fields, ...values], (it) => it.name);
    refuseDuplicates([...fields, ...values], storedName);
    for (const { attributes } of [...fields, ...values])
      refuseUnknown(
        attributes.filter(({ text, member }) => text !== datasource || member === undefined),
        fieldAttributes,
      );
    for (const { type } of fields.filter((it) => !types.has(it.type.text))) {
      const [guess] = nearest(type.text, [...types]);
      const hint = "if the schema has several files, give their folder";
      fail(
        type.place,
        `the type ${code(type.text)} is not declared`,
        guess ? `did you mean ${code(guess)}?` : hint,
      );
    }
  }
  return schema;
}

export function refuseDuplicates<Item extends Declaration>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
): void {
  const seen = new Map<string, Item>();
  for (const item of items) {
    const first = seen.get(nameOf(item));
    if (first)
      fail(
        item.place,
        `${code(nameOf(item))} is declared twice`,
        `the other is at ${describePlace(first.place)}`,
      );
    seen.set(nameOf(item), item);
  }
}

/** A misspelled `@map` or `@ignore` would otherwise silently change the spec. */
function refuseUnknown(attributes: readonly Expression[], known: readonly string[]): void {
  for (const { text, place } of attributes)
    if (!known.includes(text))
      fail(place, `there is no attribute ${code(text)} here`, suggest(text, known));
}

/** Returns the fields that an argument such as `[tenantId, email]` names. */
export function fieldsIn(list: Expression, model: Block): FieldNode[] {
  return (list.kind === "list" ? list.items : [list]).map(({ kind, text, place }) => {
    if (kind !== "name" && kind !== "call") fail(place, "expected the name of a field");
    const names = () => model.fields.map(({ name }) => name);
    return (
      model.fields.find(({ name }) => name === text) ??
      fail(place, `${code(model.name)} has no field ${code(text)}`, suggest(text, names()))
    );
  });
}
