import { aggregateFunctions } from "./aggregates.js";
import { casts } from "./casts.js";
import type { AggregateFunction, ScalarFunction, Signature } from "./define.js";
import { extremeAggregates, extremeFunctions } from "./extremes.js";
import { mathematicalFunctions } from "./mathematics.js";
import { numberFormatFunctions } from "./number-formats.js";
import { numberFunctions } from "./numbers.js";
import { orderedSetAggregates } from "./ordered-sets.js";
import { patternFunctions } from "./patterns.js";
import { regexFunctions } from "./regex.js";
import { statisticalAggregates } from "./statistics.js";
import { textFunctions } from "./text.js";
import { timeAggregates } from "./time-aggregates.js";
import { timeFunctions } from "./time.js";

/** The entries of one kind, by name for the binder and by id for all that comes after it. */
class FunctionTable<Entry extends Signature> {
  readonly entries: readonly Entry[];
  readonly #byId: ReadonlyMap<string, Entry>;
  readonly #byName = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
    this.#byId = new Map(entries.map((entry) => [entry.id, entry]));
    for (const entry of entries) this.#byName.set(entry.name, [...this.named(entry.name), entry]);
  }

  named(name: string): readonly Entry[] {
    return this.#byName.get(name) ?? [];
  }

  find(id: string): Entry | undefined {
    return this.#byId.get(id);
  }

  get(id: string): Entry {
    const entry = this.#byId.get(id);
    if (!entry) throw new Error(`The query language has no ${id}`);
    return entry;
  }
}

export const scalars = new FunctionTable<ScalarFunction>([
  ...numberFunctions,
  ...mathematicalFunctions,
  ...numberFormatFunctions,
  ...casts,
  ...extremeFunctions,
  ...textFunctions,
  ...patternFunctions,
  ...regexFunctions,
  ...timeFunctions,
]);

export const aggregates = new FunctionTable<AggregateFunction>([
  ...aggregateFunctions,
  ...extremeAggregates,
  ...statisticalAggregates,
  ...orderedSetAggregates,
  ...timeAggregates,
]);
