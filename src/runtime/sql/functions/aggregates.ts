import type { AggregateFunction } from "./define.js";

export const aggregateFunctions: AggregateFunction[] = [];
