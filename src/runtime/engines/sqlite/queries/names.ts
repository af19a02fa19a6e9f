import type { Signature } from "../../../sql/functions/define.js";

/** How an aggregate is used. SQLite's own `distinct` takes one argument, and tells 1.0 from 1.00. */
export type Use = "plain" | "distinct" | "window";

/** The name of an entry's function in SQLite. It is always written in double quotes. */
export function nameOf({ id }: Signature, use: Use = "plain"): string {
  return use === "plain" ? id : `${id} ${use}`;
}

export const helperNames = {
  key: (type: "numeric" | "interval") => `${type} key`,
  single: "single value",
};
