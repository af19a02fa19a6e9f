/** Keeps what is costly to make. Callers choose the keys, so it starts again when it is full. */
export class Memo<Value> {
  readonly #known = new Map<string, Value>();
  readonly #most: number;

  constructor(most = 100) {
    this.#most = most;
  }

  get(key: string, make: () => Value): Value {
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
