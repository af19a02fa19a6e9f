import { DataError } from "../data-error.js";
import { magnitude, tenTo } from "./integer.js";
import {
  type Decimal,
  divide,
  exponentOf,
  maxDigits,
  multiply,
  round,
  scaleFor,
  subtract,
  unitsAt,
  whole,
} from "./numeric.js";

// Each result has the scale that PostgreSQL chooses for it, and is computed with more digits than that.

const guardDigits = 25;
const one = whole(1n);

/** Twice the inverse hyperbolic tangent of a small number. Both count units of `1 / unit`. */
function doubleAtanh(x: bigint, unit: bigint): bigint {
  let [sum, term] = [0n, x];
  for (let odd = 1n; term !== 0n; odd += 2n) {
    sum += term / odd;
    term = (term * x * x) / (unit * unit);
  }
  return 2n * sum;
}

function lnAt({ units, scale }: Decimal, places: number): Decimal {
  const unit = tenTo(places);
  // The value is a power of two times a number near 1.
  const twos = units.toString(2).length - tenTo(scale).toString(2).length;
  const [above, below] = [
    units << BigInt(Math.max(-twos, 0)),
    tenTo(scale) << BigInt(Math.max(twos, 0)),
  ];
  const rest = doubleAtanh(((above - below) * unit) / (above + below), unit);
  return { units: rest + BigInt(twos) * doubleAtanh(unit / 3n, unit), scale: places };
}

/** `digits` is how many of the result's digits must be right. */
function expTo(power: Decimal, digits: number): Decimal {
  const places = digits + guardDigits;
  const unit = tenTo(places);
  const [x, lnTen] = [unitsAt(power, places), lnAt(whole(10n), places).units];
  let [sum, term] = [0n, unit];
  for (let count = 1n; term !== 0n; count++) {
    sum += term;
    term = (term * (x % lnTen)) / (unit * count);
  }
  const scale = places - Number(x / lnTen);
  return scale < 0 ? whole(sum * tenTo(-scale)) : { units: sum, scale };
}

function roughLn(value: Decimal): number {
  const digits = String(magnitude(value.units)).slice(0, 16);
  return Math.log(Number(digits)) + (exponentOf(value) - digits.length + 1) * Math.LN10;
}

const approximately = ({ units, scale }: Decimal) => Number(`${units}e-${scale}`);

/** Where PostgreSQL expects the first digit of a logarithm. */
function lnExponent(value: Decimal): number {
  if (value.units <= 0n) throw new DataError("invalidArgument");
  const offset = subtract(value, one);
  const isNearOne = 10n * magnitude(offset.units) <= tenTo(offset.scale);
  return isNearOne ? exponentOf(offset) : Math.trunc(Math.log10(Math.abs(roughLn(value))));
}

export function naturalLogarithm(value: Decimal): Decimal {
  const scale = scaleFor(lnExponent(value), value);
  return round(lnAt(value, scale + guardDigits), scale);
}

export function logarithm(base: Decimal, value: Decimal): Decimal {
  const [below, above] = [lnExponent(base), lnExponent(value)];
  const scale = scaleFor(above - below, base, value);
  const places = scale + guardDigits + 2 * Math.abs(below);
  return divide(lnAt(value, places), lnAt(base, places), scale);
}

/** `exponent` is about the result's power of ten. */
function fromLogarithm(
  lnOf: (places: number) => Decimal,
  exponent: number,
  scale: number,
): Decimal {
  if (exponent > maxDigits) throw new DataError("outOfRange");
  if (exponent < -scale - 2) return { units: 0n, scale };
  const digits = scale + Math.ceil(Math.max(exponent, 0));
  return round(expTo(lnOf(digits + guardDigits), digits), scale);
}

export function exponential(value: Decimal): Decimal {
  const exponent = approximately(value) * Math.LOG10E;
  return fromLogarithm(() => value, exponent, scaleFor(Math.trunc(exponent), value));
}

export function decimalPower(base: Decimal, power: Decimal): Decimal {
  const count = power.units / tenTo(power.scale);
  const isWhole = count * tenTo(power.scale) === power.units;
  if ((base.units === 0n && power.units < 0n) || (base.units < 0n && !isWhole))
    throw new DataError("invalidArgument");
  if (base.units === 0n) return round(whole(BigInt(power.units === 0n)), scaleFor(0));
  const size = { ...base, units: magnitude(base.units) };
  const lnOf = (places: number) =>
    multiply(lnAt(size, places + Math.max(exponentOf(power), 0)), power);
  // A small nudge keeps an exact power of ten from falling just short of its exponent.
  const exponent = approximately(lnOf(guardDigits)) * Math.LOG10E * (1 + 1e-15);
  const scale = scaleFor(Math.trunc(exponent), base, power);
  if (isWhole && count >= 0n && count * BigInt(String(size.units).length) <= 4 * maxDigits)
    return round({ units: base.units ** count, scale: base.scale * Number(count) }, scale);
  const { units } = fromLogarithm(lnOf, exponent, scale);
  return { units: base.units < 0n && count % 2n !== 0n ? -units : units, scale };
}
