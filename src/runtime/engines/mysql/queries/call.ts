import { ToolError } from "../../../common/errors.js";
import type { CallSite } from "../../../sql/print/spelling.js";
import type { Server } from "../server.js";

/** What a function's SQL may depend on beside its arguments. */
export interface Site extends CallSite {
  readonly server: Server;
}

/** Writes a call from its arguments' SQL, each of which binds tighter than any operator. */
export type Writer = (this: Site, ...args: string[]) => string;

/** By a function's id or, for all its overloads, by its name. */
export type Writers = Readonly<Record<string, Writer>>;

export function writersFor(keys: readonly string[], writer: Writer): Writers {
  return Object.fromEntries(keys.map((key) => [key, writer]));
}

export function unavailable(what: string): never {
  throw new ToolError("invalid_input", `This database has no ${what}. Write it in another way.`);
}

/** The text of an argument that the binder takes only as a literal. */
export function literalAt({ literals }: CallSite, at: number): string {
  return String(literals[at] ?? "");
}
