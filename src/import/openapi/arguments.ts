import type { Alternative } from "../../runtime/values/alternatives.js";
import { type HttpField, nameFields } from "./fields.js";
import { type Note, abbreviateList } from "./omissions.js";
import { addsWordsTo, summarize, joinSentences } from "./prose.js";
import { countRange, isPrimitive, type Scalar, scalarOf } from "./scalars.js";
import { anyOf, anyShape, isBlank, type Shape } from "./shape.js";
import { hasLimits, noteUnchecked } from "./unchecked.js";

/** Where a value is in a request. */
export interface ArgumentContext {
  /** How the value is sent. In `text` and `multipart`, a number and its digits are the same. */
  readonly encoding: "json" | "text" | "multipart";
  /** How many more levels of fields may be declared, this one included. */
  readonly depth: number;
  /** Whether it is a property of the body that `clear` can name. */
  readonly isProperty: boolean;
  /** Whether its own properties are. */
  readonly holdsProperties: boolean;
  readonly path: readonly string[];
  readonly ancestors: readonly Shape["properties"][];
  readonly maxDescriptionLength: number;
  readonly note: Note;
}

/** Returns the field that a caller fills in for a parameter, a body or a property. */
export function argumentOf(given: Shape, isRequired: boolean, context: ArgumentContext): HttpField {
  const { path, encoding, maxDescriptionLength, isProperty } = context;
  const shape = narrowType(given, encoding);
  const note = (what: string) => context.note(what, path.join("."));
  const isList = shape.kind === "array";
  const item = isList ? narrowType(shape.items?.() ?? anyShape, encoding, false) : shape;
  const holdsProperties = context.holdsProperties && !isList;
  const { field, remark, fallback } = itemOf(item, { ...context, holdsProperties }, note);
  for (const it of new Set([shape, item])) noteUnchecked(it, note);
  const [minItems, maxItems] = isList
    ? countRange(shape.keywords["minItems"], shape.keywords["maxItems"], note)
    : [];
  if (isList && field.pattern !== undefined)
    note("The patterns of a list's items are described, not checked");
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
  const sendNull = isRequired && optional && encoding === "json";
  // A form has no null, and an empty value is not one in every API.
  const takesNull = given.isNullable === true && encoding === "json" && !sendNull;
  const isBlankable = given.isBlankable === true && !given.isNullable && !isRequired;
  const takesAny = field.either?.includes("any") === true;
  const losesNull = takesNull && !isProperty && (isList || !takesAny);
  if (losesNull || (isList && item.isNullable && encoding === "json" && !takesAny))
    note("Null cannot be sent inside a list, or as a whole value");
  if (given.isNullable && encoding !== "json" && isProperty) note("Null cannot be sent in a form");
  return {
    ...rules,
    optional: optional || undefined,
    list: isList || undefined,
    orOne: shape.orOne,
    minItems,
    maxItems,
    default: isFilledIn && fallback !== "" ? fallback : undefined,
    ...(isList ? { pattern: undefined } : { example }),
    sendNull: sendNull || undefined,
    nullable: (takesNull && isProperty) || undefined,
    emptyAs: isBlankable && isProperty ? "" : undefined,
    description: joinSentences(
      given.keywords["deprecated"] === true && !/deprecated/i.test(own ?? "") && "Deprecated",
      given.remark,
      own !== undefined && addsWordsTo(own, path.join(" ")) && own,
      remark,
      isList && rules.pattern !== undefined && `Each matches ${rules.pattern}`,
      mentionsDefault && `Default: ${apiDefault}`,
    ),
  };
}

/** For a value that may have several types, returns one type if that can express all of them. */
export function narrowType(
  shape: Shape,
  encoding: ArgumentContext["encoding"],
  mayBeList = true,
): Shape {
  const withSubtypes = shape.withSubtypes?.();
  if (withSubtypes)
    return {
      ...withSubtypes,
      withSubtypes: undefined,
      isNullable: shape.isNullable,
      keywords: shape.keywords,
    };
  if (shape.kind !== "mixed" || !shape.options) return shape;
  // An empty string among other types is a way to say "none".
  const options = shape.options.filter((it) => !isBlank(it));
  const lists = options.filter((it) => it.kind === "array");
  const singles = options.filter((it) => it.kind !== "array");
  const items = lists.map((it) => it.items?.() ?? anyShape);
  const isOneOrMany =
    mayBeList &&
    lists.length > 0 &&
    singles.length > 0 &&
    singles.every(({ kind }) => kind && items.every((it) => it.kind === kind));
  // Outside JSON, a number and its digits are the same.
  const isText =
    encoding !== "json" &&
    options.every((it) => it.kind && it.kind !== "array" && it.kind !== "object") &&
    options.some((it) => it.kind === "string" && !it.choices);
  const chosen: Shape = isText
    ? { kind: "string", keywords: {} }
    : isOneOrMany
      ? { ...anyOf(lists), items: () => anyOf([...items, ...singles]), orOne: true }
      : anyOf(options);
  return { ...chosen, keywords: { ...chosen.keywords, ...shape.keywords } };
}

/** Returns the kinds of a value that may be a text, which JSON in a string would misread. */
function alternativesOf(options: readonly Shape[]): Alternative[] | undefined {
  if (options.length === 0 || options.some(({ kind }) => kind === undefined)) return ["any"];
  const texts = options.filter(({ kind }) => kind === "string");
  if (texts.length === 0) return undefined;
  const choices = [
    ...new Set(
      texts
        .flatMap((it) => it.choices ?? [])
        .filter(isPrimitive)
        .map(String),
    ),
  ];
  const others = options.flatMap(({ kind }) =>
    kind && kind !== "string" && kind !== "mixed" && kind !== "null" ? kind : [],
  );
  const isListed = texts.every((it) => it.choices) && choices.length > 0 && choices.length <= 60;
  return [isListed ? choices : "string", ...new Set(others)];
}

export function propertiesOf(
  shape: Shape,
  context: ArgumentContext,
): [name: string, field: HttpField][] {
  const note = (what: string) => context.note(what, context.path.join(".") || undefined);
  if (shape.isOpen) note("Only the properties that the document names can be sent");
  if (shape.isMerged) note("Alternative objects are merged, and the API checks the combination");
  noteUnchecked(shape, note);
  const ancestors = [...context.ancestors, shape.properties];
  return [...(shape.properties ?? [])].flatMap(([name, read]) => {
    if (read().keywords["readOnly"] === true) return [];
    if (name === "") {
      note("Properties without a name are left out");
      return [];
    }
    const inner = {
      ...context,
      isProperty: context.holdsProperties,
      ancestors,
      path: [...context.path, name],
    };
    const part = name === "value" && isPatchOperation(shape) ? asPatchValue(read()) : read();
    return [[name, argumentOf(part, shape.required?.includes(name) ?? false, inner)]];
  });
}

function isPatchOperation({ properties }: Shape): boolean {
  return ["op", "path"].every((name) => properties?.has(name));
}

/** Java and .NET describe a value of any type as an object, and JSON Patch allows any, null included. */
function asPatchValue(shape: Shape): Shape {
  const isUntyped = !shape.kind || (shape.kind === "object" && !shape.properties);
  return isUntyped ? { keywords: shape.keywords } : shape;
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
  const isText =
    encoding !== "json" && !options.some((it) => it.kind === "object" || it.kind === "array");
  const either = isText ? undefined : alternativesOf(options);
  if (options.some(hasLimits))
    note("The limits on a value of several types are left for the API to check");
  if (either) {
    const outlines = options.flatMap((it) => {
      const item = it.items?.();
      if (item?.kind) return `A list's item is ${outlineOf(item)}`;
      return it.properties ? `As an ${outlineOf(it)}` : [];
    });
    return {
      field: { type: "json", either },
      remark: joinSentences(...new Set(outlines.slice(0, 4))),
    };
  }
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
