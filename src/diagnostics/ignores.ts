import { joinList } from "../runtime/text/wording.js";
import { isWithin } from "../runtime/values/paths.js";
import { code, type Diagnostic, type Location } from "./diagnostic.js";

export interface Ignore {
  readonly rule: string;
  readonly at?: string | undefined;
  readonly reason: string;
}

/** What a rule found. `at` is a dotted name: `search_hotels.city`. */
export interface IgnoreTarget {
  readonly rule: string;
  readonly at: string;
  /** An alternative name, shared by the same finding in other tools: `hotel.city`. */
  readonly origin?: string | undefined;
}

/** Whether an ignore applies to a finding. An ignore at `hotel` also covers `hotel.price`. */
export function covers({ rule, at }: Ignore, target: IgnoreTarget): boolean {
  const isUnder = (name?: string) => name !== undefined && at !== undefined && isWithin(name, at);
  return rule === target.rule && (at === undefined || isUnder(target.at) || isUnder(target.origin));
}

/**
 * Reports each ignore of one of `rules` that covers nothing, because it would hide the next real
 * finding.
 */
export function unusedIgnores(
  ignores: readonly Ignore[],
  rules: object,
  found: readonly IgnoreTarget[],
  locate: (index: number, key: keyof Ignore) => Location,
): Diagnostic[] {
  return ignores.flatMap((ignore, index): Diagnostic[] => {
    const { rule, at } = ignore;
    if (!Object.hasOwn(rules, rule) || found.some((it) => covers(ignore, it))) return [];
    const unignored = found.filter(
      (it) => it.rule === rule && !ignores.some((one) => covers(one, it)),
    );
    const places = unignored.slice(0, 3).map((it) => code(it.at));
    return [
      {
        code: "unused-ignore",
        location: locate(index, at === undefined ? "rule" : "at"),
        message: `${code(rule)} finds nothing${at === undefined ? "" : ` at ${code(at)}`}`,
        hint: places.length > 0 ? `did you mean ${joinList(places, "or")}?` : "remove this ignore",
      },
    ];
  });
}
