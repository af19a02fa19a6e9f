import { finite } from "./float.js";

/** The sums of pairs of floats, and of the products of their distances from their means. */
export interface Deviations {
  readonly count: number;
  readonly x: number;
  readonly y: number;
  readonly xx: number;
  readonly yy: number;
  readonly xy: number;
}

export const deviationsOf = (y: number, x = 0): Deviations => ({
  count: 1,
  x,
  y,
  xx: 0,
  yy: 0,
  xy: 0,
});

/** One more row is Youngs and Cramer's step, in PostgreSQL's order so that it rounds the same. */
export function mergeDeviations(a: Deviations, b: Deviations, isOfPairs: boolean): Deviations {
  const count = a.count + b.count;
  const [x, y] = [a.x + b.x, a.y + b.y];
  const dx = (b.x / b.count) * count - x;
  const dy = (b.y / b.count) * count - y;
  const weight = b.count / (count * a.count);
  return {
    count,
    x,
    y,
    xx: a.xx + b.xx + dx * dx * weight,
    yy: a.yy + b.yy + (isOfPairs ? dy * dy * weight : (dy * dy * b.count) / (count * a.count)),
    xy: a.xy + b.xy + dx * dy * weight,
  };
}

/** PostgreSQL fails if any of the sums overflows, needed or not. */
export function checkedDeviations(deviations: Deviations): Deviations {
  Object.values(deviations).forEach(finite);
  return deviations;
}
