import type { metricKinds } from "../tools/arg.js";
import type { ValueAt } from "../values/paths.js";

type Kind = (typeof metricKinds)[number];

type Offered<Arguments> = "metrics" extends keyof Arguments
  ? NonNullable<Arguments["metrics"]> extends readonly (infer Name)[]
    ? Name & `${Kind}_${string}`
    : never
  : never;

/** The statistics that an aggregate tool can give for a group. Each has the type of its field. */
export type MetricsOf<Arguments, Row> = {
  [Name in Offered<Arguments>]?: Name extends `${Kind}_${infer Path}` ? ValueAt<Row, Path> : never;
};
