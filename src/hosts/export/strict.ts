import { mapFields } from "../../runtime/values/field.js";
import type { JsonSchema } from "../../runtime/values/json-schema.js";

// The subset is that of "Supported schemas" in OpenAI's guide to structured outputs. What it leaves
// out (lengths, defaults, `uri`) is stated in each argument's description, apart from the defaults
// of `sort` and `limit`, and the server still enforces it.

const formats = ["date-time", "date", "email", "uuid"];

/** Lookaround, backreferences and Unicode properties, for which the API refuses a whole request. */
const refusedSyntax = /\(\?<?[=!]|\\[1-9kpP]/;

/** Returns a schema in which every property is required, and an optional one accepts `null`. */
export function strictSchema(schema: JsonSchema, isOptional = false): Record<string, unknown> {
  const { type, description, minimum, maximum, minItems, maxItems } = schema;
  const { format, pattern, items, properties, required = [] } = schema;
  return {
    type: isOptional ? [type, "null"] : type,
    ...mapFields({ description, minimum, maximum, minItems, maxItems }, (value) => value),
    ...(schema.enum && { enum: isOptional ? [...schema.enum, null] : schema.enum }),
    ...(format !== undefined && formats.includes(format) && { format }),
    ...(pattern !== undefined && !refusedSyntax.test(pattern) && { pattern }),
    ...(items && { items: strictSchema(items) }),
    ...(properties && {
      properties: mapFields(properties, (it, name) => strictSchema(it, !required.includes(name))),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}

interface Part extends JsonSchema {
  readonly depth: number;
  readonly isOptional: boolean;
}

function partsOf(schema: JsonSchema, depth = 0, isOptional = false): Part[] {
  const { items, properties = {}, required = [] } = schema;
  return [
    { ...schema, depth, isOptional },
    ...(items ? partsOf(items, depth + 1) : []),
    ...Object.entries(properties).flatMap(([name, it]) =>
      partsOf(it, depth + 1, !required.includes(name)),
    ),
  ];
}

/** Returns why the API would refuse this schema in strict mode, if it would. */
export function strictObstacle(schema: JsonSchema): string | undefined {
  const parts = partsOf(schema);
  const names = parts.flatMap(({ properties = {} }) => Object.keys(properties));
  const enums = parts.flatMap((it) => (it.enum ? [it.enum] : []));
  const values = enums.flat();
  const nulls = parts.filter((it) => it.enum && it.isOptional).length;
  const obstacles = {
    "more than 5,000 properties": names.length > 5000,
    "more than 10 levels of nesting": parts.some(({ depth }) => depth > 10),
    "more than 1,000 enum values": values.length + nulls > 1000,
    "more than 120,000 characters of names and enum values":
      [...names, ...values].join("").length > 120_000,
    "an enum of more than 250 values and 15,000 characters": enums.some(
      (it) => it.length > 250 && it.join("").length > 15_000,
    ),
    "an enum value with a quotation mark or a line break": values.some((it) => /["\n]/.test(it)),
  };
  return Object.entries(obstacles).find(([, applies]) => applies)?.[0];
}
