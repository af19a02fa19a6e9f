import { choicesCheck } from "./choices.js";
import type { Migration } from "./migrations.js";
import { ruleMarker } from "./rule-objects.js";
import { isKeyword, tokensOf } from "./sql-tokens.js";
import { type Step, stepsOf } from "./steps.js";

/** The table that lists the applied migrations which are compatible with an older server. */
export const additionsTable = "_mcpgen_additions";

/** Whether an insert that does not know the column would fail. */
export function needsValue(definition: string): boolean {
  const tokens = tokensOf(definition).filter(({ depth }) => depth === 0);
  const isRequired = tokens.some(
    (it, at) => isKeyword(it, "not") && isKeyword(tokens[at + 1], "null"),
  );
  return isRequired && !tokens.some((it) => isKeyword(it, "default", "generated", "as"));
}

/** Whether a server from before the migration still reads and writes correctly after it. */
export function onlyAdds({ sql }: Migration): boolean {
  const steps = stepsOf(sql);
  const created = new Set(steps.flatMap((it) => (it.kind === "create table" ? [it.table] : [])));
  const isAddition = (step: Step) =>
    step.kind === "add column"
      ? !needsValue(step.column.sql)
      : [
          "create table",
          "create object",
          "drop object",
          "add constraint",
          "insert",
          "harmless",
          "transaction",
        ].includes(step.kind) ||
        (step.kind === "write" && created.has(step.table));
  return !sql.includes(choicesCheck) && !sql.includes(ruleMarker) && steps.every(isAddition);
}
