import { CannotRunError } from "../../diagnostics/diagnostic.js";
import type { DocumentNode } from "./document-node.js";
import { abbreviateList } from "./omissions.js";
import { allOf, anyOf, type LazyShape, type Shape } from "./shape.js";

/** How the description of a discriminator, and that of a field of only some subtypes, start. */
export const kindRemark = "Decides which fields apply";
export const onlyRemark = "Only if";

interface Named {
  readonly name: string;
  readonly schema: DocumentNode;
}

interface Discriminator {
  readonly property: string;
  readonly mapping: readonly { readonly value: string; readonly target: DocumentNode }[];
}

interface Subtype {
  readonly shape: Shape;
  /** The values of the discriminator that select it. */
  readonly values: readonly string[];
  /** Whether the discriminator's `mapping` gives those values. */
  readonly isMapped: boolean;
}

/** Finds the subtypes that a `discriminator` tells apart. A parent need not list them. */
export class Subtypes {
  readonly #root: DocumentNode;
  readonly #shapeOf: (schema: DocumentNode) => Shape;
  #index: { named: Map<unknown, Named>; children: Map<unknown, Named[]> } | undefined;

  constructor(root: DocumentNode, shapeOf: (schema: DocumentNode) => Shape) {
    this.#root = root;
    this.#shapeOf = shapeOf;
  }

  /** Returns the schema's shape with the properties of all its subtypes, or undefined if it has none. */
  expand(schema: DocumentNode): Shape | undefined {
    const alternatives = ["oneOf", "anyOf"]
      .flatMap((key) => schema.at(key).items)
      .map((it) => it.resolved)
      .filter((it) => this.#shapeOf(it).kind !== "null");
    const holder = holderOf(schema) ?? sharedHolderOf(alternatives);
    const discriminator = holder && this.#discriminatorIn(holder);
    if (!discriminator) return undefined;
    const isHolder = holder.value === schema.value;
    const listed = alternatives.flatMap((it) => [it, ...this.#descendantsOf(it)]);
    if (!isHolder && listed.length === 0 && !this.#indexed().named.has(schema.value))
      return undefined;
    const candidates =
      listed.length > 0
        ? listed
        : isHolder
          ? this.#subtypesOfHolder(schema, discriminator)
          : [schema, ...this.#descendantsOf(schema)];
    const distinct = new Map(candidates.map((it) => [it.value, it]));
    const subtypes = [...distinct.values()].map((it) => this.#subtypeOf(it, discriminator));
    const [first, second] = subtypes;
    if (!first) return undefined;
    return !second && !isHolder && !first.isMapped
      ? withExampleValue(first, discriminator.property)
      : merged(this.#shapeOf(schema), discriminator.property, subtypes);
  }

  #discriminatorIn(holder: DocumentNode): Discriminator | undefined {
    const node = holder.at("discriminator");
    const property = node.text ?? node.at("propertyName").text;
    if (property === undefined) return undefined;
    const mapping = node.at("mapping").entries.flatMap(([value, to]) => {
      const byName = [...this.#indexed().named.values()].find(({ name }) => name === to.text);
      const target = byName?.schema ?? readable(() => to.withValue({ $ref: to.text }).resolved);
      return target ? [{ value, target }] : [];
    });
    return { property, mapping };
  }

  /** A parent is one of its own subtypes, unless a mapping or an enum leaves it out. */
  #subtypesOfHolder(holder: DocumentNode, { property, mapping }: Discriminator): DocumentNode[] {
    const targets = mapping.map(({ target }) => target);
    const descendants = this.#descendantsOf(holder);
    const isOpen =
      mapping.length === 0 && !this.#shapeOf(holder).properties?.get(property)?.().choices;
    const isIncluded =
      (isOpen && descendants.length > 0) || targets.some(({ value }) => value === holder.value);
    return [...(isIncluded ? [holder] : []), ...targets, ...descendants];
  }

  /** The discriminator's values come from its mapping, or else the schema's enum, or else its name. */
  #subtypeOf(schema: DocumentNode, { property, mapping }: Discriminator): Subtype {
    const shape = this.#shapeOf(schema);
    const mapped = mapping.flatMap((it) => (it.target.value === schema.value ? it.value : []));
    if (mapped.length > 0) return { shape, values: mapped, isMapped: true };
    const name =
      schema.at("x-discriminator-value").text ??
      schema.at("x-ms-discriminator-value").text ??
      this.#indexed().named.get(schema.value)?.name;
    const allowed = shape.properties?.get(property)?.().choices?.map(String);
    if (!allowed) return { shape, values: name === undefined ? [] : [name], isMapped: false };
    const matching = allowed.filter((it) => it.toLowerCase() === name?.toLowerCase());
    return { shape, values: matching.length > 0 ? matching : allowed, isMapped: false };
  }

  #descendantsOf(schema: DocumentNode): DocumentNode[] {
    const { children } = this.#indexed();
    const found = new Map([[schema.value, schema]]);
    for (const parent of found.keys())
      for (const child of children.get(parent) ?? []) found.set(child.schema.value, child.schema);
    return [...found.values()].slice(1);
  }

  #indexed(): { named: Map<unknown, Named>; children: Map<unknown, Named[]> } {
    if (this.#index) return this.#index;
    const [named, children] = [new Map<unknown, Named>(), new Map<unknown, Named[]>()];
    const sections = [
      this.#root.at("components").resolved.at("schemas"),
      this.#root.at("definitions"),
    ];
    for (const [name, given] of sections.flatMap((it) => it.resolved.entries)) {
      const schema = readable(() => given.resolved);
      // An alias does not rename the schema that it points at.
      if (!schema || (named.has(schema.value) && schema !== given)) continue;
      named.set(schema.value, { name, schema });
    }
    for (const child of named.values()) {
      for (const { value } of parentsOf(child.schema)) {
        const siblings = children.get(value) ?? [];
        children.set(value, siblings);
        siblings.push(child);
      }
    }
    return (this.#index = { named, children });
  }
}

/** A broken reference in a schema that no chosen operation uses must not stop the import. */
function readable(read: () => DocumentNode): DocumentNode | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof CannotRunError) return undefined;
    throw error;
  }
}

function parentsOf(schema: DocumentNode): DocumentNode[] {
  return schema.at("allOf").items.flatMap((it) => readable(() => it.resolved) ?? []);
}

/** Returns the nearest schema with a discriminator among this one and those that it is built on. */
function holderOf(schema: DocumentNode): DocumentNode | undefined {
  const found = new Map([[schema.value, schema]]);
  for (const one of found.values())
    for (const parent of parentsOf(one)) found.set(parent.value, parent);
  return [...found.values()].find((it) => it.at("discriminator").exists);
}

function sharedHolderOf(alternatives: readonly DocumentNode[]): DocumentNode | undefined {
  const [first, ...others] = alternatives.map(holderOf);
  return others.length > 0 && others.every((it) => it?.value === first?.value) ? first : undefined;
}

/** Not every schema that is built on a parent is a subtype, so its name is only an example value. */
function withExampleValue({ shape, values: [example] }: Subtype, property: string): Shape {
  const discriminator: Shape = { keywords: { example } };
  const addition = { properties: new Map([[property, () => discriminator]]), keywords: {} };
  return { ...allOf([shape, addition]), isBase: false };
}

/** Returns one object whose discriminator lists the subtypes, and whose properties name theirs. */
function merged(own: Shape, property: string, subtypes: readonly Subtype[]): Shape {
  const whole = allOf([own, anyOf(subtypes.map(({ shape }) => shape))]);
  const valuesWhere = (test: (shape: Shape) => boolean | undefined) => [
    ...new Set(subtypes.flatMap(({ shape, values }) => (test(shape) ? values : []))),
  ];
  const all = valuesWhere(() => true);
  if (subtypes.some(({ values }) => values.length === 0)) return { ...whole, isBase: false };
  const properties = new Map<string, LazyShape>([[property, () => ({ keywords: {} })]]);
  for (const [name, read] of whole.properties ?? []) {
    const having = valuesWhere((it) => it.properties?.has(name));
    const needing = valuesWhere((it) => it.required?.includes(name));
    const list = (values: string[]) =>
      abbreviateList(values, 12).replace(/ and (?!.* and )/, " or ");
    const isPartial = having.length > 0 && having.length < all.length;
    const needed =
      needing.length === having.length ? ", and required then" : `; required for ${list(needing)}`;
    const remark = `${onlyRemark} ${property} is ${list(having)}${needing.length > 0 ? needed : ""}`;
    properties.set(name, isPartial ? () => ({ ...read(), remark }) : read);
  }
  const declared = properties.get(property);
  properties.set(property, () => {
    const { kind = "string", keywords = {} } = declared?.() ?? {};
    return { kind, keywords, choices: all, remark: all.length > 1 ? kindRemark : undefined };
  });
  const required = [property, ...(whole.required ?? [])];
  return { ...whole, kind: "object", properties, required, isBase: false };
}
