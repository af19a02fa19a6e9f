import { useEffect, useReducer, useState } from "preact/hooks";

/** Returns the parts of `#/view/item`. */
export function useRoute(): { view: string | undefined; item: string | undefined } {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, view, item] = hash.split("/");
  return { view, item };
}

/** Makes a hook whose values, one for each key, outlive the components that show them. */
export function createKeyedState<T>(
  initial: T,
): (key: string) => [value: T, update: (change: Partial<T>) => void, latest: () => T] {
  const values = new Map<string, T>();
  const shown = new Set<() => void>();
  return function useKeyedState(key) {
    const [, rerender] = useReducer<number, void>((count) => count + 1, 0);
    useEffect(() => {
      shown.add(rerender);
      return () => void shown.delete(rerender);
    }, []);
    const current = () => values.get(key) ?? initial;
    const update = (change: Partial<T>) => {
      values.set(key, { ...current(), ...change });
      for (const redraw of new Set([rerender, ...shown])) redraw();
    };
    return [current(), update, current];
  };
}

export type Outcome<T> = { readonly value: T } | { readonly failure: string };

export function toOutcome<T>(work: Promise<T>): Promise<Outcome<T>> {
  return work.then(
    (value) => ({ value }),
    (error: unknown) => ({ failure: error instanceof Error ? error.message : String(error) }),
  );
}
