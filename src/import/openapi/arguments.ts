import { type HttpField, nameFields } from "./fields.js";
import { type Note, abbreviateList } from "./omissions.js";
import { addsWordsTo, summarize, joinSentences } from "./prose.js";
import { countRange, isPrimitive, type Scalar, scalarOf } from "./scalars.js";
import { anyOf, anyShape, type Shape } from "./shape.js";

/** Where a value is in a request. */
export interface ArgumentContext {
  /** How the value is sent. In `text` and `multipart`, a number and its digits are the same. */
  readonly encoding: "json" | "text" | "multipart";
  /** How many more levels of fields may be declared, this one included. */
  readonly depth: number;
  readonly path: readonly string[];
  readonly ancestors: readonly Shape["properties"][];
  readonly maxDescriptionLength: number;
  readonly note: Note;
}

/** Returns the field that a caller fills in for a parameter, a body or a property. */
export function argumentOf(given: Shape, isRequired: boolean, context: ArgumentContext): HttpField {
  const shape = narrowType(given);
  const { path, encoding, maxDescriptionLength } = context;
  const note = (what: string) => context.note(what, path.join("."));
  const isList = shape.kind === "array";
  const declared = isList ? (shape.items?.() ?? anyShape) : given;
  const item = narrowType(declared);
  if (encoding === "json" && item.kind === "string" && declared.options?.some(isNumberOrBoolean))
    note("Values that may be a string or another type are sent as text");
  const { field, remark, fallback } = itemOf(item, context, note);
  const [minItems, maxItems] = isList
    ? countRange(shape.keywords["minItems"], shape.keywords["maxItems"], note)
    : [];
  const optional = !isRequired || given.isNullable === true;

  const text = given.keywords["description"] ?? item.keywords["description"];
  const own = summarize(typeof text === "string" ? text : undefined, maxDescriptionLength);
  // The API applies its own default, so most arguments only mention it in their description. In a
  // body, the default of a required property tends to be just a zero value.
  const isFilledIn = !optional && !isList && (encoding === "text" || item.choices?.length === 1);
  const apiDefault = [shape.keywords["default"]].flat().filter(isPrimitive).join(", ");
  const mentionsDefault =
    optional && /^.{1,40}$/u.test(apiDefault) && !/\bdefault/i.test(own ?? "");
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
    description: joinSentences(
      given.keywords["deprecated"] === true && !/deprecated/i.test(own ?? "") && "Deprecated",
      own !== undefined && addsWordsTo(own, path.join(" ")) && own,
      remark,
      isList && rules.pattern !== undefined && `Each matches ${rules.pattern}`,
      mentionsDefault && `Default: ${apiDefault}`,
    ),
  };
}

function isNumberOrBoolean({ kind }: Shape): boolean {
  return kind === "integer" || kind === "number" || kind === "boolean";
}

/** For a value that may have several types, returns one type that can express all of them. */
export function narrowType(shape: Shape): Shape {
  if (shape.kind !== "mixed" || !shape.options) return shape;
  // An empty string among other types is a way to say "none".
  const options = shape.options.filter((it) => !it.choices?.every((choice) => choice === ""));
  const lists = options.filter((it) => it.kind === "array");
  const scalars = options.filter((it) => it.kind && !["array", "object"].includes(it.kind));
  const itemKinds = lists.map((it) => it.items?.().kind);
  const isOneOrMany =
    lists.length > 0 && options.every((it) => lists.includes(it) || itemKinds.includes(it.kind));
  const isText =
    scalars.length === options.length && scalars.some((it) => it.kind === "string" && !it.choices);
  const chosen: Shape = isText
    ? { kind: "string", keywords: {} }
    : anyOf(isOneOrMany ? lists : options);
  return { ...chosen, keywords: { ...chosen.keywords, ...shape.keywords } };
}

export function propertiesOf(
  shape: Shape,
  context: ArgumentContext,
): [name: string, field: HttpField][] {
  const note = (what: string) => context.note(what, context.path.join(".") || undefined);
  if (shape.isOpen) note("Only the properties that the document names can be sent");
  if (shape.isMerged) note("Alternative objects are merged, and the API checks the combination");
  const ancestors = [...context.ancestors, shape.properties];
  return [...(shape.properties ?? [])].flatMap(([name, read]) => {
    if (read().keywords["readOnly"] === true) return [];
    if (name === "") {
      note("Properties without a name are left out");
      return [];
    }
    const inner = { ...context, ancestors, path: [...context.path, name] };
    return [[name, argumentOf(read(), shape.required?.includes(name) ?? false, inner)]];
  });
}

export function isBinary({ keywords }: Shape): boolean {
  const isRaw =
    keywords["contentMediaType"] !== undefined && keywords["contentEncoding"] === undefined;
  return keywords["format"] === "binary" || isRaw;
}

function itemOf(shape: Shape, context: ArgumentContext, note: (what: string) => void): Scalar {
  const { kind, options = [] } = shape;
  const { encoding, path } = context;
  if (encoding === "multipart" && isBinary(shape)) return { field: { type: "bytes" } };
  if (kind === "object") return objectOf(shape, context, note);
  if (kind === "array") return { field: { type: "json" }, remark: "Each item is a list" };
  if (kind !== undefined && kind !== "mixed" && kind !== "null")
    return scalarOf(shape, path.at(-1) ?? "", note);
  const isText = encoding !== "json" && !options.some((it) => it.kind === "object" || it.items);
  const kinds = new Set(options.flatMap((it) => it.choices?.filter(isPrimitive) ?? outlineOf(it)));
  return {
    field: { type: isText ? "string" : "json" },
    remark: kinds.size > 0 ? `Either ${[...kinds].slice(0, 8).join(", or ")}` : undefined,
  };
}

/** Describes the structure that a `json` field hides, such as "object with low and high". */
function outlineOf({ kind = "mixed", properties }: Shape): string {
  if (kind === "object" && properties)
    return `object with ${abbreviateList([...properties.keys()], 12)}`;
  return kind === "mixed" ? "anything" : kind;
}

function objectOf(shape: Shape, context: ArgumentContext, note: (what: string) => void): Scalar {
  const whole = { field: { type: "json" }, remark: `An ${outlineOf(shape)}` };
  if (!shape.properties) return whole;
  const cause = context.ancestors.includes(shape.properties)
    ? "A schema contains itself, so the cycle is cut with `json`"
    : shape.isBase
      ? "Objects with subtypes are typed as `json`"
      : context.depth <= 1 && "Objects too deep or too large to declare are typed as `json`";
  if (cause) note(cause);
  const parts = cause ? [] : propertiesOf(shape, { ...context, depth: context.depth - 1 });
  return parts.length > 0 ? { field: { fields: nameFields(parts) } } : whole;
}
