import { type HttpField, named } from "./fields.js";
import { type Note, someOf } from "./omissions.js";
import { addsTo, brief, joined } from "./prose.js";
import { countsOf, isPlain, type Scalar, scalarOf } from "./scalars.js";
import { anyOf, anything, type Shape } from "./shape.js";

/** Where in a request a value stands. */
export interface Setting {
  /** How it travels. In `text` and `multipart` a number and its digits are the same. */
  readonly encoding: "json" | "text" | "multipart";
  /** How many more levels of fields may be declared, this one included. */
  readonly depth: number;
  readonly path: readonly string[];
  readonly ancestors: readonly Shape["properties"][];
  readonly longestDescription: number;
  readonly note: Note;
}

/** The field that a caller fills in for a parameter, a body or a property. */
export function argumentOf(given: Shape, isRequired: boolean, setting: Setting): HttpField {
  const shape = narrowed(given);
  const { path, encoding, longestDescription } = setting;
  const note = (what: string) => setting.note(what, path.join("."));
  const isList = shape.kind === "array";
  const declared = isList ? (shape.items?.() ?? anything) : given;
  const item = narrowed(declared);
  if (encoding === "json" && item.kind === "string" && declared.options?.some(isNumberOrTruth))
    note("Values that may be a text or another type are sent as text");
  const { field, remark, fallback } = itemOf(item, setting, note);
  const [minItems, maxItems] = isList
    ? countsOf(shape.facts["minItems"], shape.facts["maxItems"], note)
    : [];
  const optional = !isRequired || given.isNullable === true;

  const text = given.facts["description"] ?? item.facts["description"];
  const own = brief(typeof text === "string" ? text : undefined, longestDescription);
  // The API applies its own default, so most arguments only tell of it. In a body, that of a
  // required property tends to be a mere zero value.
  const isFilledIn = !optional && !isList && (encoding === "text" || item.choices?.length === 1);
  const usual = [shape.facts["default"]].flat().filter(isPlain).join(", ");
  const tellsDefault = optional && /^.{1,40}$/u.test(usual) && !/\bdefault/i.test(own ?? "");
  const { example, ...rules } = field;
  return {
    ...rules,
    optional: optional || undefined,
    list: isList || undefined,
    minItems,
    maxItems,
    default: isFilledIn && fallback !== "" ? fallback : undefined,
    ...(isList ? { pattern: undefined } : { example }),
    sendNull: (isRequired && optional && encoding === "json") || undefined,
    description: joined(
      given.facts["deprecated"] === true && !/deprecated/i.test(own ?? "") && "Deprecated",
      own !== undefined && addsTo(own, path.join(" ")) && own,
      remark,
      isList && rules.pattern !== undefined && `Each matches ${rules.pattern}`,
      tellsDefault && `Default: ${usual}`,
    ),
  };
}

function isNumberOrTruth({ kind }: Shape): boolean {
  return kind === "integer" || kind === "number" || kind === "boolean";
}

/** Of a value that may have several types, the one type that can say all that the others can. */
export function narrowed(shape: Shape): Shape {
  if (shape.kind !== "mixed" || !shape.options) return shape;
  // An empty text beside other types is a way to say "none".
  const options = shape.options.filter((it) => !it.choices?.every((choice) => choice === ""));
  const lists = options.filter((it) => it.kind === "array");
  const scalars = options.filter((it) => it.kind && !["array", "object"].includes(it.kind));
  const itemKinds = lists.map((it) => it.items?.().kind);
  const isOneOrMany =
    lists.length > 0 && options.every((it) => lists.includes(it) || itemKinds.includes(it.kind));
  const isText =
    scalars.length === options.length && scalars.some((it) => it.kind === "string" && !it.choices);
  const chosen: Shape = isText
    ? { kind: "string", facts: {} }
    : anyOf(isOneOrMany ? lists : options);
  return { ...chosen, facts: { ...chosen.facts, ...shape.facts } };
}

export function propertiesOf(shape: Shape, setting: Setting): [name: string, field: HttpField][] {
  const note = (what: string) => setting.note(what, setting.path.join(".") || undefined);
  if (shape.isOpen) note("Only the properties that the document names can be sent");
  if (shape.isBlend) note("Alternative objects are merged, and the API checks the combination");
  const ancestors = [...setting.ancestors, shape.properties];
  return [...(shape.properties ?? [])].flatMap(([name, read]) => {
    if (read().facts["readOnly"] === true) return [];
    if (name === "") {
      note("Properties without a name are left out");
      return [];
    }
    const inner = { ...setting, ancestors, path: [...setting.path, name] };
    return [[name, argumentOf(read(), shape.required?.includes(name) ?? false, inner)]];
  });
}

export function isBinary({ facts }: Shape): boolean {
  const isRaw = facts["contentMediaType"] !== undefined && facts["contentEncoding"] === undefined;
  return facts["format"] === "binary" || isRaw;
}

function itemOf(shape: Shape, setting: Setting, note: (what: string) => void): Scalar {
  const { kind, options = [] } = shape;
  const { encoding, path } = setting;
  if (encoding === "multipart" && isBinary(shape)) return { field: { type: "bytes" } };
  if (kind === "object") return objectOf(shape, setting, note);
  if (kind === "array") return { field: { type: "json" }, remark: "Each item is a list" };
  if (kind !== undefined && kind !== "mixed" && kind !== "null")
    return scalarOf(shape, path.at(-1) ?? "", note);
  const isText = encoding !== "json" && !options.some((it) => it.kind === "object" || it.items);
  const kinds = new Set(options.flatMap((it) => it.choices?.filter(isPlain) ?? outlineOf(it)));
  return {
    field: { type: isText ? "string" : "json" },
    remark: kinds.size > 0 ? `Either ${[...kinds].slice(0, 8).join(", or ")}` : undefined,
  };
}

/** What a `json` field no longer shows: "object with low and high". */
function outlineOf({ kind = "mixed", properties }: Shape): string {
  if (kind === "object" && properties) return `object with ${someOf([...properties.keys()], 12)}`;
  return kind === "mixed" ? "anything" : kind;
}

function objectOf(shape: Shape, setting: Setting, note: (what: string) => void): Scalar {
  const whole = { field: { type: "json" }, remark: `An ${outlineOf(shape)}` };
  if (!shape.properties) return whole;
  const cause = setting.ancestors.includes(shape.properties)
    ? "A schema contains itself, so the cycle is cut with `json`"
    : shape.isBase
      ? "Objects with subtypes are taken as `json`"
      : setting.depth <= 1 && "Objects too deep or too large to declare are taken as `json`";
  if (cause) note(cause);
  const parts = cause ? [] : propertiesOf(shape, { ...setting, depth: setting.depth - 1 });
  return parts.length > 0 ? { field: { fields: named(parts) } } : whole;
}
