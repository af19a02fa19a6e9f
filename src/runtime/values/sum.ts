import { normalizeDecimal, divideDecimal, addDecimals } from "./decimal.js";
import type { Field } from "./field.js";
import type { Json } from "./json.js";

const millionths = 1e6;

/** An exact sum. A double is added as the decimal that it prints as, so 0.1 plus 0.2 is 0.3. */
export class Sum {
  #isEmpty = true;
  // Most values go into these two, which is many times faster than adding decimal strings.
  #whole = 0n;
  #millionths = 0;
  #rest = "0";

  add(value: string | number | bigint): void {
    this.#isEmpty = false;
    if (typeof value === "bigint") this.#whole += value;
    // No two 15-digit decimals are the same double, so this is the decimal that the value prints
    // as.
    else if (
      typeof value === "number" &&
      Math.abs(value) < 1e9 &&
      Math.round(value * millionths) / millionths === value
    ) {
      this.#millionths += Math.round(value * millionths);
      if (Math.abs(this.#millionths) > 2 ** 52) this.#carry();
    } else this.#rest = addDecimals(this.#rest, String(value));
  }

  /** Returns undefined if no value was added. */
  numeral(): string | undefined {
    this.#carry();
    return this.#isEmpty ? undefined : addDecimals(this.#rest, String(this.#whole));
  }

  #carry(): void {
    const numeral = (normalizeDecimal(`${this.#millionths}e-6`) ?? "0").replace(/\.?0*$/, "");
    this.#rest = addDecimals(this.#rest, numeral);
    this.#millionths = 0;
  }
}

/**
 * Converts an exact sum, or the mean if `count` is given, to the field's numeric type. A result too
 * large for that type is returned as a string.
 */
export function totalOf({ type }: Field, sum: string, count?: bigint): Json {
  if (type === "number") {
    const nearest = nearestDouble(normalizeDecimal(sum) ?? sum, count ?? 1n);
    if (Number.isFinite(nearest)) return nearest;
  }
  const exact = count === undefined ? (normalizeDecimal(sum) ?? sum) : divideDecimal(sum, count);
  return type === "integer" && Math.abs(Number(exact)) <= Number.MAX_SAFE_INTEGER
    ? Number(exact)
    : exact;
}

function nearestDouble(dividend: string, divisor: bigint): number {
  const [whole = "", fraction = ""] = dividend.split(".");
  const spareDigits = 60;
  const digits = (BigInt(whole + fraction) * 10n ** BigInt(spareDigits)) / divisor;
  return Number(`${digits}e-${fraction.length + spareDigits}`) + 0;
}
