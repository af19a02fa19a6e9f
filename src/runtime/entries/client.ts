// The typed client imports this entry point. It uses no Node APIs.
export { call, type List, list, type Search, type ToolCaller } from "../client/calls.js";
export type { MetricsOf } from "../client/metrics.js";
export { withTimeout } from "../client/timeout.js";
export type { ArgumentsOf } from "../values/inferred.js";
