import type { Statistic } from "../values/metrics.js";
import type { ValueAt } from "../values/paths.js";

type Offered<Arguments> = "metrics" extends keyof Arguments
  ? NonNullable<Arguments["metrics"]> extends readonly (infer Name)[]
    ? Name & `${Statistic | "distinct"}_${string}`
    : never
  : never;

/** The metrics that an aggregate tool can give for a group. A statistic has the type of its field. */
export type MetricsOf<Arguments, Row> = {
  [Name in Offered<Arguments>]?: Name extends `${Statistic}_${infer Path}`
    ? ValueAt<Row, Path>
    : number;
};
