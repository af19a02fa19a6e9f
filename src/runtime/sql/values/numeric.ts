import { DataError } from "../data-error.js";
import { divisor, magnitude, roundedQuotient, tenTo } from "./integer.js";

/** A number as a count of its last decimal place. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

export const maxDigits = 1000;

/** PostgreSQL gives an inexact result at least this many digits. */
const significantDigits = 16;

export function decimalOf(numeral: string): Decimal {
  const point = numeral.indexOf(".");
  if (point < 0) return { units: BigInt(numeral), scale: 0 };
  const digits = numeral.slice(0, point) + numeral.slice(point + 1);
  // A short numeral is read faster as a double, which holds it exactly.
  return { units: BigInt(digits.length < 16 ? +digits : digits), scale: digits.length - point };
}

export const whole = (units: bigint): Decimal => ({ units, scale: 0 });

export function numeralOf({ units, scale }: Decimal): string {
  const digits = String(magnitude(units)).padStart(scale + 1, "0");
  if (digits.length > maxDigits) throw new DataError("outOfRange");
  const sign = units < 0n ? "-" : "";
  return scale === 0 ? sign + digits : `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Its count of another decimal place, without what lies beyond that. */
export function unitsAt({ units, scale }: Decimal, places: number): bigint {
  if (places === scale) return units;
  return places > scale ? units * tenTo(places - scale) : units / tenTo(scale - places);
}

export function add(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return { units: unitsAt(a, scale) + unitsAt(b, scale), scale };
}

const negate = ({ units, scale }: Decimal): Decimal => ({ units: -units, scale });

export const subtract = (a: Decimal, b: Decimal): Decimal => add(a, negate(b));

export function multiply(a: Decimal, b: Decimal): Decimal {
  return { units: a.units * b.units, scale: a.scale + b.scale };
}

/** The power of ten of its first digit. */
export function exponentOf({ units, scale }: Decimal): number {
  return units === 0n ? 0 : String(magnitude(units)).length - 1 - scale;
}

/** PostgreSQL holds digits in groups of four, and chooses scales by the place of the first group. */
const weightOf = (value: Decimal): number => Math.floor(exponentOf(value) / 4);

/** The scale of an inexact result whose first digit is thought to be at `exponent`. */
export function scaleFor(exponent: number, ...operands: Decimal[]): number {
  const scales = operands.map((it) => it.scale);
  return Math.min(Math.max(significantDigits - exponent, ...scales), maxDigits);
}

function quotientScale(a: Decimal, b: Decimal): number {
  const [above, below] = [weightOf(a), weightOf(b)];
  const isSmaller = magnitude(unitsAt(a, -4 * above)) <= magnitude(unitsAt(b, -4 * below));
  return scaleFor(4 * (above - below - Number(isSmaller)), a, b);
}

export function divide(a: Decimal, b: Decimal, scale = quotientScale(a, b)): Decimal {
  return {
    units: roundedQuotient(a.units * tenTo(scale + b.scale), b.units * tenTo(a.scale)),
    scale,
  };
}

export function wholeQuotient(a: Decimal, b: Decimal): Decimal {
  const scale = Math.max(a.scale, b.scale);
  return whole(unitsAt(a, scale) / divisor(unitsAt(b, scale)));
}

export function remainder(a: Decimal, b: Decimal): Decimal {
  return subtract(a, multiply(wholeQuotient(a, b), b));
}

function toPlaces(value: Decimal, places: number, quotient: typeof roundedQuotient): Decimal {
  if (places > maxDigits) throw new DataError("outOfRange");
  if (places >= value.scale) return { units: unitsAt(value, places), scale: places };
  const kept = Math.max(places, -2 * maxDigits);
  const units = quotient(value.units, tenTo(value.scale - kept));
  return kept < 0 ? whole(units * tenTo(-kept)) : { units, scale: kept };
}

export const round = (value: Decimal, places = 0): Decimal =>
  toPlaces(value, places, roundedQuotient);

export const truncate = (value: Decimal, places = 0): Decimal =>
  toPlaces(value, places, (a, b) => a / b);

export function floor({ units, scale }: Decimal): Decimal {
  const one = tenTo(scale);
  return whole(units / one - (units % one < 0n ? 1n : 0n));
}

export const ceiling = (value: Decimal): Decimal => negate(floor(negate(value)));

export function squareRoot(
  value: Decimal,
  scale = scaleFor(2 * weightOf(value) + 1, value),
): Decimal {
  if (value.units < 0n) throw new DataError("invalidArgument");
  const square = unitsAt(value, 2 * scale + 2);
  let root = 1n << BigInt(2 * square.toString(16).length);
  while (root * root > square) root = (root + square / root) / 2n;
  return { units: (root + 5n) / 10n, scale };
}

/** As a column of `numeric(precision, scale)` would hold it. */
export function fit(value: Decimal, precision: number, scale: number): Decimal {
  const rounded = round(value, scale);
  if (magnitude(rounded.units) >= tenTo(precision)) throw new DataError("outOfRange");
  return rounded;
}
