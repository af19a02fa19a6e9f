import type { TypeCast } from "libpg-query";
import { shorten } from "../../text/wording.js";
import { refuse } from "../query-error.js";
import { constant, type Expression } from "../tree.js";
import { type SqlType, sqlTypes } from "../types.js";
import { castTo, isUntyped } from "./coercion.js";
import { applyFunction } from "./scalar-calls.js";
import type { Scope } from "./scope.js";
import { builtInName, integerIn } from "./syntax.js";

/** The grammar has already turned names such as `double precision` into these. */
const typesByName = new Map<string, SqlType>([
  ...sqlTypes.map((type) => [type, type] as const),
  ["bool", "boolean"],
  ["int2", "integer"],
  ["int4", "integer"],
  ["int8", "bigint"],
  ["float4", "float"],
  ["float8", "float"],
  ["varchar", "text"],
]);

/** The parser's codes for the unit in `interval '7' day`. */
const intervalUnits = new Map([
  [2, "month"],
  [4, "year"],
  [8, "day"],
  [1024, "hour"],
  [2048, "minute"],
  [4096, "second"],
]);

export function bindCast({ arg, typeName = {} }: TypeCast, scope: Scope): Expression {
  const { environment } = scope.binder;
  const written = builtInName(typeName.names).replace("bpchar", "char");
  const name = written + "[]".repeat(typeName.arrayBounds?.length ?? 0);
  const type =
    typesByName.get(name) ??
    refuse(
      `There is no type ${shorten(name)}. The types are ${sqlTypes.join(", ")}.`,
      typeName.location,
    );
  const value = scope.binder.value(arg, scope, 0.25);
  const modifiers = (typeName.typmods ?? []).map(
    (it) => integerIn(it) ?? refuse("A type's length or precision must be a whole number."),
  );
  const [first, second = 0] = modifiers;
  if (type === "interval" && first !== undefined) {
    const unit = modifiers.length === 1 ? intervalUnits.get(first) : undefined;
    if (!unit || !isUntyped(value) || !/^[+-]?\d+$/.test(String(value.value)))
      refuse("Put the units inside the quotes, as in interval '1 day 2 hours'.");
    return castTo(type, { ...value, value: `${value.value} ${unit}` }, environment);
  }

  const cast = castTo(type, value, environment);
  const apply = (to: string, ...counts: number[]) =>
    applyFunction(to, [cast, ...counts.map((it) => constant("integer", BigInt(it)))], environment);
  if (first === undefined) return name === "float4" ? apply("_real") : cast;
  if (type === "numeric" && modifiers.length <= 2) return apply("_numeric", first, second);
  if (name === "varchar" && first > 0) return apply("left", first);
  return refuse(`Write ${type} without a length or precision.`, typeName.location);
}
