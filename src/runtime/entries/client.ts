// What the typed client runs on. It needs nothing of Node.
export { call, type List, list, type Search, type ToolCaller } from "../client/calls.js";
export type { ArgumentsOf } from "../values/inferred.js";
