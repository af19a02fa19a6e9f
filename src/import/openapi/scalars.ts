import { Checker } from "../../runtime/values/check.js";
import type { ScalarType } from "../../runtime/values/field-types.js";
import type { Field } from "../../runtime/values/field.js";
import { isStorable } from "../../runtime/values/scalars.js";
import { type HttpField, integerType } from "./fields.js";
import { someOf } from "./omissions.js";
import type { Shape } from "./shape.js";

const formats = new Map<unknown, ScalarType>([
  ["date", "date"],
  ["date-time", "datetime"],
  ["email", "email"],
  ["uuid", "uuid"],
]);

const maxChoices = 60;
const longestExample = 60;
const longestPattern = 120;

/** Such a pattern may take exponential time over a text that nearly matches. */
const repeatsGroup = /(?<!\\)\)[*+{]/;

/** Larger limits tend to be those of a column or a machine word, and cost tokens to no purpose. */
const maxCounted = 1000;
const largestBound = 2 ** 31 - 2;

type Rules = Pick<
  Field,
  "type" | "values" | "minimum" | "maximum" | "minLength" | "maxLength" | "pattern"
>;

export interface Scalar {
  readonly field: HttpField;
  /** What the field's options could not say, for its description. */
  readonly remark?: string | undefined;
  /** The schema's default, if the field allows it. */
  readonly fallback?: Plain | undefined;
}

type Plain = string | number | boolean;

export function isPlain(value: unknown): value is Plain {
  return ["string", "number", "boolean"].includes(typeof value);
}

/** A single value's type and limits, less those that the spec language would refuse. */
export function scalarOf(shape: Shape, name: string, note: (what: string) => void): Scalar {
  const { kind, facts } = shape;
  const choices = [...new Set(shape.choices?.filter(isPlain).map(String).filter(isStorable))];
  const isEnum = kind === "string" && choices.length > 0 && choices.length <= maxChoices;
  if (choices.length > maxChoices) note(`Enums of more than ${maxChoices} choices are not checked`);
  const rules: Rules = isEnum ? { type: "enum", values: choices } : rulesOf(shape, name, note);
  const examples = [facts["example"], facts["examples"]].flat();
  const pattern = rules.type === "string" ? patternOf(facts["pattern"], note) : undefined;

  // The contract tests need a value that matches, and only the document can vouch for one.
  const witness =
    pattern &&
    !repeatsGroup.test(pattern) &&
    firstAllowed({ ...rules, pattern }, [...examples, facts["default"]]);
  if (pattern && !witness)
    note("Patterns that have no matching example or may be slow are described, not checked");
  const checked = { ...rules, ...(witness && { pattern }) };
  // Tools that write documents put "string" where nobody gave an example.
  const telling = rules.type === "string" ? examples.filter((it) => it !== "string") : [];
  const { type, values, ...limits } = checked;
  return {
    field: {
      ...(values ? { enum: [...values] } : { type }),
      ...limits,
      example: witness || firstAllowed(rules, telling) || undefined,
    },
    remark:
      choices.length > 0 && !isEnum
        ? `One of ${choices.length > maxChoices ? someOf(choices) : choices.join(", ")}`
        : pattern && !witness
          ? `Matches ${pattern}`
          : undefined,
    fallback: firstAllowed(checked, [facts["default"], choices.length === 1 ? choices[0] : null]),
  };
}

function rulesOf(shape: Shape, name: string, note: (what: string) => void): Rules {
  const { kind, facts } = shape;
  if (kind === "boolean") return { type: kind };
  if (kind === "integer" || kind === "number") {
    const type = kind === "integer" ? integerType(shape, name) : kind;
    const [minimum, maximum] = ordered(boundOf(shape, -1), boundOf(shape, 1), note);
    const spelled = (bound: number) => (type === "bigint" ? String(bound) : bound);
    return {
      type,
      ...(minimum !== undefined && { minimum: spelled(minimum) }),
      ...(maximum !== undefined && { maximum: spelled(maximum) }),
    };
  }
  const type = formats.get(facts["format"]);
  // A pattern or an example may show that the API spells such values in a way of its own.
  const isUsual =
    type &&
    facts["pattern"] === undefined &&
    (!isPlain(facts["example"]) || firstAllowed({ type }, [facts["example"]]) !== undefined);
  if (isUsual) return { type };
  const [minLength, maxLength] = countsOf(facts["minLength"], facts["maxLength"], note);
  return { type: "string", ...(minLength && { minLength }), ...(maxLength && { maxLength }) };
}

/** A number's exclusive bound becomes an inclusive one, and the API refuses the bound itself. */
function boundOf({ kind, facts }: Shape, side: 1 | -1): number | undefined {
  const exclusive = facts[side > 0 ? "exclusiveMaximum" : "exclusiveMinimum"];
  const bound = typeof exclusive === "number" ? exclusive : facts[side > 0 ? "maximum" : "minimum"];
  if (typeof bound !== "number" || !(Math.abs(bound) <= largestBound)) return undefined;
  if (kind === "number") return bound;
  const isExclusive = exclusive === true || exclusive === bound;
  return side * (isExclusive ? Math.ceil(side * bound) - 1 : Math.floor(side * bound)) + 0;
}

type Range = [least?: number | undefined, most?: number | undefined];

export function countsOf(least: unknown, most: unknown, note: (what: string) => void): Range {
  const [low, high] = [least, most].map((it) =>
    typeof it === "number" && Number.isInteger(it) && it > 0 && it <= maxCounted ? it : undefined,
  );
  return ordered(low, high, note);
}

function ordered(least: Range[0], most: Range[1], note: (what: string) => void): Range {
  if (least === undefined || most === undefined || least <= most) return [least, most];
  note("Limits that no value could meet are left out");
  return [];
}

function patternOf(given: unknown, note: (what: string) => void): string | undefined {
  if (typeof given !== "string" || /^\^?(?:\.[*+])?\$?$/.test(given)) return undefined;
  // Other dialects let any sign be escaped, and Unicode mode does not.
  const pattern = given.replace(/\\(.)/gs, (all, sign: string) =>
    /[ !"#%&',:;<=>@_`~]/.test(sign) ? sign : all,
  );
  if (pattern.length <= longestPattern) return pattern;
  note(`Patterns of more than ${longestPattern} characters are left out`);
  return undefined;
}

function firstAllowed(rules: Rules, candidates: readonly unknown[]): Plain | undefined {
  try {
    RegExp(rules.pattern ?? "", "u");
  } catch {
    return undefined;
  }
  return candidates
    .filter((it) => isPlain(it) && String(it).length <= longestExample && !/\n/.test(String(it)))
    .map((it) => new Checker("new").value(rules, it, ""))
    .find(isPlain);
}
