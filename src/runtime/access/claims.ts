import { ToolError } from "../common/errors.js";
import { Checker } from "../values/check.js";
import type { Json } from "../values/json.js";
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
export function claimFor(
  table: Table,
  name: string,
  claim: string,
  { claims }: Call["caller"],
): Json {
  const [checker, field, given] = [
    new Checker("new"),
    table.fields[name],
    claimAt(claims, claim) ?? "",
  ];
  const value = field && given !== "" ? checker.value(field, given, name) : undefined;
  if (value !== undefined && checker.problems.length === 0) return value;
  throw new ToolError(
    "forbidden",
    `This needs the claim ${claim}, and your token has none that fits.`,
  );
}
