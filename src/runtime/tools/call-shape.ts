import type { Field, Fields } from "../values/field.js";

/** How a call's arguments stand around those that the tool has for one record. */
export interface CallShape {
  /** The call takes up to this many sets of arguments, as `items`. */
  readonly many?: number | undefined;
  /** The call takes a `request_id`, with which it is carried out only once. */
  readonly isIdempotent?: boolean | undefined;
}

export const requestIdName = "request_id";

const requestId: Field = {
  type: "string",
  optional: true,
  maxLength: 200,
  description: "A new unique id for each request; repeat it to retry safely",
};

/** Returns the arguments that a client sends. */
export function callArguments(input: Fields, { many, isIdempotent }: CallShape): Fields {
  const own: Fields =
    many === undefined
      ? input
      : { items: { type: "object", fields: input, list: true, minItems: 1, maxItems: many } };
  return isIdempotent ? { ...own, [requestIdName]: requestId } : own;
}
