import { ToolError } from "../common/errors.js";
import type { CallerContext } from "../server/caller-context.js";
import { isObject } from "../values/json.js";

/**
 * Returns whether an older client's request can be served only by the server that has its session.
 */
export function needsSession<Store extends object>(
  callerContext: CallerContext<Store>,
  request: Request,
  body: unknown,
): boolean {
  if (request.method !== "POST") return true;
  return [body]
    .flat()
    .filter(isObject)
    .some(({ method, params, result, error }) => {
      // The message answers a request that the server sent in the session.
      if (result !== undefined || error !== undefined) return true;
      if (method === "resources/subscribe" || method === "resources/unsubscribe") return true;
      return (
        method === "tools/call" && isObject(params) && needsConfirmation(callerContext, params)
      );
    });
}

function needsConfirmation<Store extends object>(
  { catalog }: CallerContext<Store>,
  { name, arguments: args }: Record<string, unknown>,
): boolean {
  try {
    return catalog.resolve(String(name), isObject(args) ? args : {})?.tool.question !== undefined;
  } catch (error) {
    // The call gets the same refusal with or without a session.
    if (error instanceof ToolError) return false;
    throw error;
  }
}
