import type { ServerContext } from "@modelcontextprotocol/server";
import type { CallerContext } from "./caller-context.js";
import { asProtocolError } from "./protocol-errors.js";
import { requestInfoOf, IncomingRequest } from "./request.js";

/** Runs a request other than a tool call, and turns a failure into a protocol error. */
export async function runRequest<T, Store extends object>(
  callerContext: CallerContext<Store>,
  context: ServerContext,
  work: () => Promise<T>,
  uri?: string,
): Promise<T> {
  try {
    return await new IncomingRequest(callerContext, requestInfoOf(context)).run((stop) =>
      stop.race(work()),
    );
  } catch (error) {
    throw asProtocolError(error, uri);
  }
}
