import { DataError } from "../data-error.js";

export function int64(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new DataError("outOfRange");
  return value;
}

/** PostgreSQL's `integer`, which its functions take for a count or a position. */
export function int32(value: bigint): number {
  if (BigInt.asIntN(32, value) !== value) throw new DataError("outOfRange");
  return Number(value);
}

export function divisor<Value extends bigint | number>(value: Value): Value {
  if (value === 0n || value === 0) throw new DataError("divisionByZero");
  return value;
}

export const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);

/** Halves are rounded away from zero. */
export function roundedQuotient(a: bigint, b: bigint): bigint {
  const doubled = (2n * a) / divisor(b);
  return (doubled + (doubled < 0n ? -1n : 1n)) / 2n;
}

const smallPowers = Array.from({ length: 64 }, (_, at) => 10n ** BigInt(at));

export const tenTo = (power: number): bigint => smallPowers[power] ?? 10n ** BigInt(power);
