import type { Entity, Server } from "../model/model.js";
import type { Rules } from "../runtime/access/rules.js";
import type { Database } from "../runtime/query/database.js";
import type { Values } from "../runtime/values/json.js";

export interface Measurement {
  /** The arguments of the call that gives this result. */
  readonly input: Values;
  readonly result: Values;
}

export interface MeasureContext {
  readonly server: Server;
  /** It holds the records of the spec's data files. */
  readonly database: Database;
  readonly rules: Rules | undefined;
}

export function hasRecords({ data }: Entity): boolean {
  return (data?.read.records.length ?? 0) > 0;
}
