// What the typed client runs on. It needs nothing of Node.
export { call, type List, list, type Search, type ToolCaller } from "../client/calls.js";
