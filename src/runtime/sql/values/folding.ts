import type { Accumulator } from "../functions/define.js";

/** An aggregate that cannot take a row back out of its state. */
interface Fold<Values extends readonly unknown[], State, Result> {
  /** The state of one row. */
  readonly of: (...values: Values) => State;
  readonly merge: (earlier: State, later: State) => State;
  readonly result: (state: State) => Result | null;
  /** It rounds, so the order of merging shows in the last digits. */
  readonly isInexact?: boolean;
}

/** Up to this many rows, a frame of floats is merged from its start as PostgreSQL does. */
const maxRefoldedRows = 400;

/** A sliding frame is a queue of two stacks, so that each row is merged only a few times. */
export function folding<Values extends readonly unknown[], State, Result>({
  of,
  merge,
  result,
  isInexact,
}: Fold<Values, State, Result>): (isSliding: boolean) => Accumulator<Values, Result> {
  const joined = (a: State | undefined, b: State) => (a === undefined ? b : merge(a, b));
  return (isSliding) => {
    /** The oldest row is last, and each state covers its row and the later ones of this stack. */
    const older: State[] = [];
    const newer: State[] = [];
    /** All of `newer`. */
    let merged: State | undefined;
    return {
      add(...values) {
        const state = of(...values);
        if (isSliding) newer.push(state);
        merged = joined(merged, state);
      },
      remove() {
        if (older.pop() !== undefined) return;
        newer.shift();
        merged = undefined;
        if (isInexact && newer.length <= maxRefoldedRows) {
          for (const state of newer) merged = joined(merged, state);
          return;
        }
        for (const state of newer.splice(0).reverse()) {
          const later = older.at(-1);
          older.push(later === undefined ? state : merge(state, later));
        }
      },
      result() {
        const state = merged === undefined ? older.at(-1) : joined(older.at(-1), merged);
        return state === undefined ? null : result(state);
      },
    };
  };
}
