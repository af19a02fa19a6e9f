const longestKey = 2 ** 14;

/** Keeps what is costly to make. Callers choose the keys, so it keeps no long one, and starts again when it is full. */
export class Memo<Value> {
  readonly #known = new Map<string, Value>();
  readonly #most: number;

  constructor(most = 100) {
    this.#most = most;
  }

  get(key: string, make: () => Value): Value {
    if (key.length > longestKey) return make();
    const known = this.#known.get(key);
    if (known !== undefined) return known;
    if (this.#known.size >= this.#most) this.#known.clear();
    const made = make();
    this.#known.set(key, made);
    return made;
  }
}

/** A memo for each owner, which goes when the owner does. */
export function memos<Value>(): (owner: object, key: string, make: () => Value) => Value {
  const all = new WeakMap<object, Memo<Value>>();
  return (owner, key, make) => {
    const memo = all.get(owner) ?? new Memo<Value>();
    all.set(owner, memo);
    return memo.get(key, make);
  };
}
