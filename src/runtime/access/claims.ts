import { ToolError } from "../common/errors.js";
import { Checker } from "../values/check.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import type { Json, Values } from "../values/json.js";
import type { Table, TableOf } from "../values/table.js";
import type { Call } from "./context.js";
import { claimAt } from "./identity.js";

/**
 * Returns the caller's claim as a value for a field. The return type is safe because the claim is
 * validated against that field.
 */
export function claimFor<Row, Name extends keyof Row & string>(
  table: TableOf<Row>,
  name: Name,
  claim: string,
  caller: Call["caller"],
): NonNullable<Row[Name]>;
export function claimFor(table: Table, name: string, claim: string, caller: Call["caller"]): Json {
  return checkedClaim(table.fields[name], claim, claimAt(caller.claims, claim));
}

/** Returns the values of the inputs that come from the caller's claims. */
export function claimedInputs(fields: Fields, { claims }: Call["caller"]): Values {
  return mapFields(fields, (field) => {
    if (field.claim === undefined) return undefined;
    const given = claimAt(claims, field.claim);
    // A token may hold one value where another has several.
    return checkedClaim(field, field.claim, field.list && isGiven(given) ? [given].flat() : given);
  });
}

const isGiven = (value: unknown) => (value ?? "") !== "";

function checkedClaim(field: Field | undefined, claim: string, given: unknown): Json {
  const checker = new Checker("new");
  const value = field && isGiven(given) ? checker.value(field, given, claim) : undefined;
  if (value !== undefined && checker.problems.length === 0) return value;
  throw new ToolError(
    "forbidden",
    `This needs the claim ${claim}, and your token has none that fits.`,
  );
}
