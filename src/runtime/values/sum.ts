import { normalizeDecimal, divideDecimal, addDecimals } from "./decimal.js";
import type { Field } from "./field.js";
import type { Json } from "./json.js";

const millionths = 1e6;

/** An exact sum. A double counts as the numeral that it is shown as, so 0.1 and 0.2 make 0.3. */
export class Sum {
  #isEmpty = true;
  // Most values go into these two, which is many times quicker than adding numerals.
  #whole = 0n;
  #millionths = 0;
  #rest = "0";

  add(value: string | number | bigint): void {
    this.#isEmpty = false;
    if (typeof value === "bigint") this.#whole += value;
    // No two numerals of 15 digits are the same double, so this one is the shortest.
    else if (
      typeof value === "number" &&
      Math.abs(value) < 1e9 &&
      Math.round(value * millionths) / millionths === value
    ) {
      this.#millionths += Math.round(value * millionths);
      if (Math.abs(this.#millionths) > 2 ** 52) this.#carry();
    } else this.#rest = addDecimals(this.#rest, String(value));
  }

  /** Nothing where no value was added. */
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

/** An exact sum, or with `count` the mean, as the field's kind of number. One too large for that is a numeral. */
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
