import type { ToolCaller } from "./calls.js";

/** Returns a caller that waits this long for a result, in place of the SDK's 60 seconds. */
export function withTimeout(client: ToolCaller, timeout: number): ToolCaller {
  // Only SDK 2.x has `listen`. SDK 1.x takes a result schema before the options.
  const options = "listen" in client ? [{ timeout }] : [undefined, { timeout }];
  return { callTool: (params) => client.callTool(params, ...options) };
}
