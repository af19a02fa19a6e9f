import { DataError } from "../data-error.js";
import { tenTo } from "./integer.js";
import { type Decimal, numeralOf, whole } from "./numeric.js";

export function finite(value: number): number {
  if (Number.isFinite(value)) return value;
  throw new DataError(Number.isNaN(value) ? "invalidArgument" : "outOfRange");
}

/** PostgreSQL also refuses a result that is too small to be told from zero. */
export function inRange(value: number, mayBeZero: boolean): number {
  if (value === 0 && !mayBeZero) throw new DataError("outOfRange");
  return finite(value);
}

/** Rounds a half to the even neighbour, as PostgreSQL does with a float. */
export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 ? 2 * Math.round(value / 2) : rounded;
}

/** A positive number in exponential form. Halves go to the even digit, as in C but not JavaScript. */
function toDigits(value: number, count: number): string {
  const isNearHalf = /[02468]\.?5e/.test(value.toExponential(count));
  // oxlint-disable-next-line oxc/number-arg-out-of-range -- The limit has been 100 since ES2018.
  const half = isNearHalf && /^(.*[02468])\.?50*(e.*)$/.exec(value.toExponential(100));
  return half && half[1]?.replace(".", "").length === count
    ? `${half[1]}${half[2]}`
    : value.toExponential(count - 1);
}

function decimalOfExponential(text: string): Decimal {
  const [mantissa = "", exponent] = text.split("e");
  const digits = mantissa.replace(".", "").replace(/(?<=.)0+$/, "");
  const scale = digits.length - 1 - Number(exponent);
  return scale < 0 ? whole(BigInt(digits) * tenTo(-scale)) : { units: BigInt(digits), scale };
}

/** PostgreSQL keeps the 15 digits that a double always holds. */
export function floatToDecimal(value: number): Decimal {
  const { units, scale } = decimalOfExponential(toDigits(Math.abs(value), 15));
  return { units: value < 0 ? -units : units, scale };
}

/** Unlike JavaScript, PostgreSQL never writes a numeral that lies just between two floats. */
function shortest(value: number, nearest: (value: number) => number, fewest: number): string {
  for (let count = fewest; ; count++) {
    const text = toDigits(value, count);
    if (nearest(Number(text)) !== value) continue;
    const { units, scale } = decimalOfExponential(text);
    if (scale > 0 || value < 2 ** 24) return text;
    const beside = [`${units}.001`, `${units - 1n}.999`];
    if (beside.every((it) => nearest(Number(it)) === value) || units === BigInt(value)) return text;
  }
}

export function floatToText(value: number): string {
  if (value < 0 || Object.is(value, -0)) return `-${floatToText(-value)}`;
  const text = shortest(value, Number, value.toExponential().replace(/\.|e.*/g, "").length);
  const exponent = Number(text.split("e")[1]);
  return exponent >= -4 && exponent < 15
    ? numeralOf(decimalOfExponential(text))
    : text.replace(/(?<=e.)\d$/, "0$&");
}

/** The nearest `real`, as the double that its text is read as. */
export function toReal(value: number): number {
  const real = inRange(Math.fround(value), value === 0);
  return real === 0 ? real : Math.sign(real) * Number(shortest(Math.abs(real), Math.fround, 1));
}

export function floatPower(base: number, exponent: number): number {
  if (base === 0 && exponent < 0) throw new DataError("invalidArgument");
  // JavaScript's power can miss a whole result or a power of ten by its last bit.
  const isWhole = Number.isInteger(exponent);
  if (isWhole && base === 10 && Math.abs(exponent) < 400)
    return inRange(Number(`1e${exponent}`), false);
  const result = inRange(base ** exponent, base === 0);
  const isExact = isWhole && exponent > 2 && Number.isInteger(base) && Math.abs(base) > 2;
  return isExact ? finite(Number(BigInt(base) ** BigInt(exponent))) : result;
}
