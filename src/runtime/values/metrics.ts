/** What an aggregate can compute from a number. */
export const statistics = ["sum", "avg", "min", "max"] as const;

export type Statistic = (typeof statistics)[number];

export type Metric<Measured extends string, Counted extends string = Measured> =
  | "count"
  | `${Statistic}_${Measured}`
  | `distinct_${Counted}`;

/** Returns every metric over these numbers, and over these paths whose distinct values are counted. */
export function metricsOf(measured: readonly string[], counted: readonly string[] = []): string[] {
  return [
    "count",
    ...measured.flatMap((path) => statistics.map((it) => `${it}_${path}`)),
    ...counted.map((path) => `distinct_${path}`),
  ];
}

/** Returns undefined for `count`, and for a name that is no metric's. */
export function parseMetric(
  name: string,
): { kind: Statistic | "distinct"; path: string } | undefined {
  const kind = [...statistics, "distinct" as const].find((it) => name.startsWith(`${it}_`));
  return kind && { kind, path: name.slice(kind.length + 1) };
}
