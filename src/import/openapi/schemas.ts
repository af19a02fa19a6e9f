import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { isObject } from "../../runtime/values/json.js";
import type { DocumentNode } from "./document-node.js";
import { allOf, anyOf, anyShape, type Kind, type Shape } from "./shape.js";
import { Subtypes } from "./subtypes.js";

const kinds: Kind[] = ["string", "integer", "number", "boolean", "array", "object", "null"];

const maxCompositionDepth = 200;

/** Reads the schemas of every version of OpenAPI, each once. */
export class Schemas {
  readonly #shapes = new Map<unknown, Shape>();
  readonly #open: unknown[] = [];
  readonly #subtypes: Subtypes;

  constructor(root: DocumentNode) {
    this.#subtypes = new Subtypes(root, (schema) => this.shapeOf(schema));
  }

  shapeOf(schema: DocumentNode): Shape {
    const { value } = schema;
    if (!isObject(value)) return anyShape;
    const known = this.#shapes.get(value);
    if (known) return known;
    // A parent may list its subtypes in `oneOf`, while each has the parent in `allOf`.
    if (this.#open.includes(value)) return this.#own(schema.resolved);
    if (this.#open.push(value) > maxCompositionDepth)
      throw new CannotRunError(
        `schemas are built on each other more than ${maxCompositionDepth} deep`,
      );
    const { target } = schema;
    const each = (key: string) => schema.at(key).items.map((it) => this.shapeOf(it));
    const unions = [each("oneOf"), each("anyOf")].filter((it) => it.length > 0).map(anyOf);
    const bases = [...(target ? [this.shapeOf(target)] : []), ...each("allOf")];
    const plain = allOf([...bases, ...unions, this.#own(schema)]);
    let expanded: [Shape | undefined] | undefined;
    const withSubtypes = () =>
      (expanded ??= [this.#subtypes.expand(schema) ?? plain.withSubtypes?.()])[0];
    const shape = plain.kind === "object" || !plain.kind ? { ...plain, withSubtypes } : plain;
    this.#open.pop();
    this.#shapes.set(value, shape);
    return shape;
  }

  #own(schema: DocumentNode): Shape {
    const type = schema.at("type");
    const names = [type.text, ...type.texts].map((it) => it?.toLowerCase());
    const isFile = names.includes("file");
    const declared = kinds.filter((kind) => names.includes(kind));
    const listed = schema.at("const").exists ? [schema.at("const")] : schema.at("enum").items;
    const choices = listed.filter((it) => it.exists).map((it) => it.value);
    const properties = schema.at("properties").entries;
    const [items, extra] = [schema.at("items"), schema.at("additionalProperties")];
    const isOpen = (extra.exists && extra.value !== false) || schema.at("patternProperties").exists;
    const isNullable =
      declared.includes("null") ||
      choices.length < listed.length ||
      ["nullable", "x-nullable"].some((key) => schema.at(key).value === true);
    const shape: Shape = {
      isNullable: isNullable || undefined,
      choices: choices.length > 0 ? choices : undefined,
      properties:
        properties.length > 0
          ? new Map(properties.map(([name, part]) => [name, () => this.shapeOf(part)]))
          : undefined,
      required: schema.at("required").texts,
      items:
        items.exists && !schema.at("prefixItems").exists ? () => this.shapeOf(items) : undefined,
      isOpen,
      isBase:
        schema.at("discriminator").exists && !["oneOf", "anyOf"].some((it) => schema.at(it).exists),
      keywords: {
        ...(isObject(schema.value) && schema.value),
        ...(isFile && { format: "binary" }),
      },
    };
    const implied =
      shape.properties || isOpen ? "object" : items.exists ? "array" : kindOf(choices);
    const ofChoices = implied ? [] : [...new Set(choices.map((it) => kindOf([it])))];
    const stated = declared.length > 0 ? declared : ofChoices.length > 0 ? ofChoices : [implied];
    const possible = isFile ? (["string"] as const) : stated;
    const isMixed = possible.filter((it) => it !== "null").length > 1;
    const options = possible.map((kind) => {
      const own = shape.choices?.filter(
        (it) => !isMixed || (typeof it === "string") === (kind === "string"),
      );
      return { ...shape, kind, choices: own?.length ? own : shape.choices };
    });
    return options.length === 1 && options[0] ? options[0] : anyOf(options);
  }
}

function kindOf(choices: readonly unknown[]): Kind | undefined {
  if (choices.length === 0) return undefined;
  if (choices.every(Number.isInteger)) return "integer";
  return kinds.find((kind) => kind !== "object" && choices.every((it) => typeof it === kind));
}
