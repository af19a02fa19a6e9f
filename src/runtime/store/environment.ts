import type { Call, Context } from "../access/context.js";
import type { Database } from "../query/database.js";
import type { Restricted } from "../query/expressions.js";
import type { Dependent } from "../rules/dependents.js";
import type { RuleSettings } from "../rules/local.js";
import type { Table } from "../values/table.js";
import type { AnyHooks } from "./hooks.js";
import type { TextQueue } from "./iterate.js";
import type { Referrer } from "./references.js";

/** What the tables say of each other. */
export interface TableGraph {
  referrersOf(this: void, table: Table): readonly Referrer[];
  /** All the ways in which a write can break a check. */
  readonly dependents: readonly Dependent[];
  /** Whether a write to the table can bear on a rule that spans several records. */
  needsLock(this: void, table: Table): boolean;
}

/** The rest of the store, as one caller's write uses it. */
export interface StoreEnvironment<Store> extends TableGraph, RuleSettings {
  createContext(transaction: Database): Context<Store>;
  restricted(this: void, table: Table): Restricted;
  hooksOf(table: Table): AnyHooks<Store> | undefined;
  readonly createQueue: () => TextQueue;
}

export type Waivers = Omit<RuleSettings, "timeZone">;

const waivers = new WeakMap<Call, Waivers>();

/** Only contract tests use this, to arrange their samples. */
export function withWaivers(call: Call, waived: Waivers): Call {
  waivers.set(call, waived);
  return call;
}

export function waiversOf(call: Call): Waivers | undefined {
  return waivers.get(call);
}
