import type { Engine } from "../database/engine.js";
import { joinList } from "../runtime/text/wording.js";
import { allEngines, type EngineName } from "./index.js";

/** The keys of a spec's `storage` that only some engines take. */
export const engineKeys = ["path", "url", "schema", "session"] as const;

export function enginesTaking(key: (typeof engineKeys)[number]): Engine<EngineName>[] {
  return allEngines.filter(({ location, defaultSchema, hasPolicies = false }) => {
    if (key === "session") return hasPolicies;
    return key === "schema" ? defaultSchema !== undefined : location.key === key;
  });
}

/** Names engines in a sentence, as in "SQLite or PostgreSQL". */
export function titlesOf(engines: readonly Engine[]): string {
  return joinList(
    engines.map(({ title }) => title),
    "or",
  );
}
