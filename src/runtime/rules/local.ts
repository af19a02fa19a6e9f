import { ToolError } from "../common/errors.js";
import { loadedEvaluator } from "../query/computed.js";
import type { Expressions } from "../query/expressions.js";
import { joinList } from "../text/wording.js";
import { compare } from "../values/compare.js";
import { valuePhrase } from "../values/condition-text.js";
import { ownFieldsOf } from "../values/dependencies.js";
import type { Field } from "../values/field.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { memberOf } from "../values/path-parser.js";
import { type Check, type NoOverlap, nounOf, type Table } from "../values/table.js";
import { withoutUnreadable } from "../values/unreadable.js";
import { checkSentence, shownAmong, valuesText } from "./violation.js";

// The rules that need nothing but the record itself.

/** One record as a write would leave it. */
export interface Proposal {
  readonly before?: Values | undefined;
  readonly after: Values;
  /** The fields that the caller may not see in it. */
  readonly withheld?: readonly string[];
  /** The fields whose values are known only after it is stored. */
  readonly unknown?: readonly string[];
  /** The database itself has set its states, so their transitions are not checked. */
  readonly keepsStates?: boolean;
}

export interface RuleSettings {
  /** An IANA name. */
  readonly timeZone: string;
  /** Whether a new record may be in any state, as one that a test arranges or a seed holds. */
  readonly allowsAnyState?: boolean;
  /** Leaves out the checks that read the clock or other records, which a sample cannot meet by itself. */
  readonly skipsOuterChecks?: boolean;
}

export function hasRules({ checks, noOverlap, fields }: Table): boolean {
  return Boolean(checks ?? noOverlap) || Object.values(fields).some((it) => it.transitions);
}

/** Whether a write makes a record present, or changes one of these fields. */
export function touches(table: Table, { before, after }: Proposal, names: readonly string[]) {
  if (!before) return true;
  return [...names, ...(table.softDelete === undefined ? [] : [table.softDelete])].some(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
}

/** `source` is the table as the caller sees it. */
export function refuseBrokenLocalRules(
  source: Expressions,
  proposal: Proposal,
  settings: RuleSettings,
): void {
  const { table } = source;
  if (!hasRules(table)) return;
  const { before, after, withheld, unknown = [], keepsStates = false } = proposal;
  const shown = (paths: readonly string[]) => shownAmong(source, paths, withheld);
  for (const [name, field] of Object.entries(table.fields)) {
    const isExempt = keepsStates || unknown.includes(name) || (!before && settings.allowsAnyState);
    const allowed = isExempt ? undefined : refusedTransition(field, before?.[name], after[name]);
    if (!allowed) continue;
    const message =
      shown([name]).length > 0
        ? transitionText(table, name, before?.[name], after[name], allowed)
        : `The ${nounOf(table)} cannot make this change in its present state.`;
    throw new ToolError("conflict", message, { isExplained: true });
  }
  const isDecided = (names: readonly string[]) =>
    touches(table, proposal, names) && !names.some((it) => unknown.includes(it));
  const withValues = (sentence: string, paths: readonly string[]) => {
    const values = valuesText(after, shown(paths));
    return values === "" ? sentence : `${sentence} Got ${values}.`;
  };
  const broken = (table.checks ?? [])
    .filter((it) => isDecided(ownFieldsOf(table, it.reads)))
    .filter((it) => breaksLocally(table, it, after, settings))
    .map((it) => withValues(checkSentence(it, shown(it.reads)), ownFieldsOf(table, it.reads)));
  const inverted = (table.noOverlap ?? [])
    .filter((it) => isDecided([it.from, it.to]) && isInverted(table, it, after))
    .map(({ from, to }) =>
      shown([from, to]).length === 2
        ? withValues(`${to} must not come before ${from}.`, [from, to])
        : `The ${nounOf(table)} would end before it starts.`,
    );
  const lines = broken.length > 0 ? broken : inverted;
  if (lines.length > 0)
    throw new ToolError("invalid_input", lines.join("\n"), { isExplained: true });
}

function breaksLocally(
  table: Table,
  check: Check,
  record: Values,
  settings: RuleSettings,
): boolean {
  const { isLocal, readsClock, evaluateLocal } = loadedEvaluator();
  if (!isLocal(table, check) || (settings.skipsOuterChecks && readsClock(table, check)))
    return false;
  return (
    evaluateLocal(table, check, record, { timeZone: settings.timeZone, skipsUnreadable: true }) ===
    false
  );
}

function isInverted(table: Table, { from, to }: NoOverlap, record: Values): boolean {
  const readable = withoutUnreadable(table, record);
  const [field, start, end] = [table.fields[from], readable[from], readable[to]];
  return Boolean(
    field && start !== undefined && end !== undefined && compare(field, start, end) > 0,
  );
}

/** Returns the values that the field could take instead, or undefined if the change is allowed. */
function refusedTransition(
  { transitions, default: initial }: Field,
  from: Json | undefined,
  to: Json | undefined,
): readonly Json[] | undefined {
  if (!transitions || from === to) return undefined;
  const allowed: readonly Json[] | undefined =
    from === undefined
      ? initial === undefined
        ? undefined
        : [initial]
      : (memberOf(transitions, textOf(from)) ?? []);
  return to !== undefined && allowed?.includes(to) ? undefined : allowed;
}

function transitionText(
  table: Table,
  name: string,
  from: Json | undefined,
  to: Json | undefined,
  allowed: readonly Json[],
): string {
  const choices = joinList(allowed.map(valuePhrase), "or");
  const wanted = to === undefined ? "empty" : valuePhrase(to);
  if (from === undefined)
    return `A ${nounOf(table)}'s ${name} starts as ${choices}, not ${wanted}.`;
  const way = allowed.length > 0 ? `can only become ${choices}` : "is final";
  return `The ${nounOf(table)}'s ${name} is ${valuePhrase(from)}, which ${way}. It cannot become ${wanted}.`;
}
