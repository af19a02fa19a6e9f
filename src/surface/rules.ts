import type { Entity, EntityTable } from "../model/model.js";
import { fieldOf } from "../model/paths.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { EntityTool } from "../model/tools/tool.js";
import { fieldsSetBy } from "../model/tools/usage.js";
import { dependentsOf } from "../runtime/rules/dependents.js";
import { joinList } from "../runtime/text/wording.js";
import { conditionsText, valuePhrase } from "../runtime/values/condition-text.js";
import { type Check, fieldsOfOverlap, nounOf } from "../runtime/values/table.js";
import { pluralOf } from "./wording.js";

// Tells a model the rules that a tool's call could break, so that its first call is right.

const maxRuleLength = 80;

const isShown = (table: EntityTable, paths: readonly string[]) =>
  paths.every((path) => !fieldOf(table, path).hidden);

/** The expression is the most exact wording, and often the shortest. */
function checkText(table: EntityTable, { text, message, reads }: Check): string | undefined {
  const rule = text.replace(/\s+/g, " ");
  const isPlain = isShown(table, reads) && (rule.length <= maxRuleLength || message === undefined);
  return isPlain ? rule : message?.replace(/\.$/, "");
}

/** `creates` says that the tool can add a record, which has to meet every rule. */
export function ruleSentences(
  tool: EntityTool,
  entities: readonly Entity[],
  creates: boolean,
): string[] {
  const { inputFields, children } = traitsOf(tool);
  const written = [...inputFields.map(({ path }) => path), ...fieldsSetBy(tool)];
  const tables = [tool.entity.table, ...children.map((it) => it.tool.entity.table)];
  const bearsOn = (names: readonly string[]) => creates || names.some((it) => written.includes(it));
  const checks = entities.flatMap(({ table: owner }) =>
    (owner.checks ?? []).flatMap((check) => {
      const isAtStake = dependentsOf(owner, check).some(
        ({ table, fields, countsMembers }) =>
          tables.some(({ name }) => name === table.name) &&
          ((creates && countsMembers) ||
            (table.name === tool.entity.table.name &&
              traitsOf(tool).key.length > 0 &&
              fields.some((it) => written.includes(it)))),
      );
      const text = isAtStake && checkText(owner, check);
      if (!text) return [];
      return [owner === tool.entity.table ? text : `for each ${nounOf(owner)}, ${text}`];
    }),
  );
  const overlaps = [tool, ...children.map((it) => it.tool)].flatMap(({ entity }) =>
    (entity.table.noOverlap ?? [])
      .filter(
        (it) => bearsOn(fieldsOfOverlap(it)) && isShown(entity.table, [...it.per, it.from, it.to]),
      )
      .map(({ per, from, to, where }) => {
        const same = per.length > 0 ? ` of one ${joinList(per, "and")}` : "";
        const scope = conditionsText(entity.table, where);
        return `${pluralOf(entity)}${same} cannot overlap from ${from} to ${to} (exclusive)${scope && ` where ${scope}`}`;
      }),
  );
  const rules = [...checks, ...overlaps];
  return rules.length > 0 ? [`Rules: ${rules.join("; ")}.`] : [];
}

/** Returns what an argument's description says of its field's transitions. */
export function transitionNotes(
  tool: EntityTool,
  { creates, updates }: { creates: boolean; updates: boolean },
): [argument: string, note: string][] {
  return traitsOf(tool).inputFields.flatMap(({ name, path }): [string, string][] => {
    const { transitions, default: initial } = fieldOf(tool.entity.table, path);
    if (!transitions) return [];
    const steps = Object.entries(transitions)
      .filter(([, next]) => next.length > 0)
      .map(([from, next]) => `${valuePhrase(from)} → ${next.map(valuePhrase).join("/")}`);
    const parts = [
      ...(creates && initial !== undefined ? [`a new one must be ${valuePhrase(initial)}`] : []),
      ...(updates ? [steps.length > 0 ? `only ${steps.join(", ")}` : "never changes"] : []),
    ];
    return parts.length > 0 ? [[name, parts.join("; ")]] : [];
  });
}

/** Says from which states a tool's `set` can be reached, unless its `where` does. */
export function originSentences(tool: EntityTool): string[] {
  return traitsOf(tool).set.flatMap((it) => {
    const { transitions, hidden } = fieldOf(tool.entity.table, it.name);
    if (!transitions || hidden || !("value" in it) || tool.where.some(([path]) => path === it.name))
      return [];
    const origins = Object.keys(transitions).filter((from) =>
      transitions[from]?.some((next) => next === it.value),
    );
    return [`Only from ${joinList(origins.map(valuePhrase), "or")}.`];
  });
}
