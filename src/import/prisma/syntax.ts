import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { positionAt } from "../../runtime/data/decode.js";

export interface SchemaFile {
  /** An absolute path. */
  readonly path: string;
  readonly text: string;
}

export interface Place {
  readonly file: SchemaFile;
  readonly offset: number;
}

/** A name, a call and an attribute have their name in `text`. A list and an object have only `items`. */
export interface Expression {
  readonly kind: "string" | "number" | "name" | "call" | "list" | "object";
  readonly text: string;
  readonly items: readonly Expression[];
  /** The name after a dot, as in `@db.Uuid`. */
  readonly member?: string | undefined;
  /** The name before it, as in `fields: [id]`. */
  readonly label?: string;
  readonly place: Place;
}

export interface Declaration {
  readonly name: string;
  readonly attributes: readonly Expression[];
  /** The lines of its `///` comments. */
  readonly comments: readonly string[];
  readonly place: Place;
}

export interface FieldNode extends Declaration {
  readonly type: Expression;
  readonly isList: boolean;
  readonly isOptional: boolean;
}

export const blockKinds = ["model", "view", "enum", "type", "datasource", "generator"] as const;

/** Only one of `fields`, `values` and `settings` has entries, as the kind decides. */
export interface Block extends Declaration {
  readonly kind: (typeof blockKinds)[number];
  readonly fields: readonly FieldNode[];
  readonly values: readonly Declaration[];
  readonly settings: ReadonlyMap<string, Expression>;
}

export function describePlace({ file, offset }: Place): string {
  const { line, column } = positionAt(file.text, offset);
  return `${portablePath(process.cwd(), file.path)}:${line}:${column}`;
}

/** The line itself is not shown, because it may hold a password. */
export function fail(place: Place, message: string, hint?: string): never {
  throw new CannotRunError(`${describePlace(place)}: ${message}`, hint);
}

export function attributeOf({ attributes }: Declaration, name: string): Expression | undefined {
  return attributes.find(({ text }) => text === name);
}

export function namedArgument(call: Expression | undefined, label: string): Expression | undefined {
  return call?.items.find((it) => it.label === label);
}

/** Returns the argument that may be given with or without its label. */
export function mainArgument(call: Expression | undefined, label: string): Expression | undefined {
  return call?.items.find((it) => (it.label ?? label) === label);
}

/** Returns the text in an attribute such as `@map("user_id")`. */
export function textIn(declaration: Declaration, name: string): string | undefined {
  const attribute = attributeOf(declaration, name);
  if (!attribute) return undefined;
  const argument = mainArgument(attribute, "name");
  if (argument?.kind !== "string")
    fail(attribute.place, `\`${name}\` needs a name in double quotes`);
  return argument.text;
}

/** Returns the name of a table, a column or an enum's value in the database. */
export function storedName(declaration: Declaration): string {
  return textIn(declaration, "map") ?? declaration.name;
}

export function isIgnored(declaration: Declaration): boolean {
  return attributeOf(declaration, "ignore") !== undefined;
}
