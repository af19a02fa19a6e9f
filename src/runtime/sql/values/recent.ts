const maxKept = 64;

/** Keeps the latest results, since most rows of a query bring the same few patterns. */
export function keepingRecent<Result>(compile: (key: string) => Result): (key: string) => Result {
  const kept = new Map<string, Result>();
  return (key) => {
    const known = kept.get(key);
    if (known !== undefined) return known;
    if (kept.size >= maxKept) kept.clear();
    const result = compile(key);
    kept.set(key, result);
    return result;
  };
}
