const maxKeyLength = 2 ** 14;

/**
 * Caches values that are costly to compute. Callers choose the keys, so it skips long keys and
 * clears itself when it is full.
 */
export class Memo<Value> {
  readonly #cache = new Map<string, Value>();
  readonly #maxSize: number;

  constructor(maxSize = 100) {
    this.#maxSize = maxSize;
  }

  get(key: string, compute: () => Value): Value {
    if (key.length > maxKeyLength) return compute();
    const cached = this.#cache.get(key);
    if (cached !== undefined) return cached;
    if (this.#cache.size >= this.#maxSize) this.#cache.clear();
    const value = compute();
    this.#cache.set(key, value);
    return value;
  }
}

/** Returns `compute` with a memo of its own. */
export function memoized<Value>(compute: (key: string) => Value): (key: string) => Value {
  const memo = new Memo<Value>();
  return (key) => memo.get(key, () => compute(key));
}

/** Keeps a separate memo for each owner, which is garbage-collected with that owner. */
export function memoPerOwner<Value>(): (owner: object, key: string, compute: () => Value) => Value {
  const all = new WeakMap<object, Memo<Value>>();
  return (owner, key, compute) => {
    const memo = all.get(owner) ?? new Memo<Value>();
    all.set(owner, memo);
    return memo.get(key, compute);
  };
}
