import type { AnyCondition } from "./condition.js";

export const actions = ["read", "create", "update", "delete"] as const;
export type Action = (typeof actions)[number];

/** What a role may do with an entity. */
export interface Grant {
  readonly can: readonly Action[];
  /** An operand may be `{ claim: name }`. */
  readonly where?: readonly AnyCondition[];
  readonly hide?: readonly string[];
}
