import type { ServerContext } from "@modelcontextprotocol/server";
import type { Seat } from "./caller-context.js";
import { asProtocolError } from "./failures.js";
import { askedIn, Incoming } from "./request.js";

/** Runs a request other than a tool's call, whose failure is an error of the protocol. */
export async function answer<T, Store extends object>(
  seat: Seat<Store>,
  context: ServerContext,
  work: () => Promise<T>,
  uri?: string,
): Promise<T> {
  try {
    return await new Incoming(seat, askedIn(context)).run((stop) => stop.race(work()));
  } catch (error) {
    throw asProtocolError(error, uri);
  }
}
