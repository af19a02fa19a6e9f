import { add, type Decimal, whole } from "./numeric.js";

/** An exact sum, which has the largest scale of the numbers that are still in it. */
export class DecimalSum {
  count = 0;
  readonly #byScale = new Map<number, { units: bigint; scale: number; count: number }>();

  /** A `sign` of -1 takes the number back. */
  change({ units, scale }: Decimal, sign: 1 | -1): void {
    let part = this.#byScale.get(scale);
    if (!part) this.#byScale.set(scale, (part = { units: 0n, scale, count: 0 }));
    part.units += sign > 0 ? units : -units;
    part.count += sign;
    this.count += sign;
    if (part.count === 0) this.#byScale.delete(scale);
  }

  get total(): Decimal {
    return [...this.#byScale.values()].reduce<Decimal>(add, whole(0n));
  }
}
