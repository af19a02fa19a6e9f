import type { Database } from "../query/database.js";
import { conditionSql, type ConstraintSyntax, expressionSql } from "../rules/constraint-sql.js";
import type { Field } from "../values/field.js";
import { columnOf, type NoOverlap, type Table } from "../values/table.js";
import { derivedName } from "./layout.js";

// A managed database holds the rules that it can, against programs that go around the store. Its
// constraints and triggers follow from the tables, and are brought up to date with each migration.

export const rulePrefix = "_mcpgen_rule_";

/** Starts the line of a migration that adds a rule. Stored records are then tested against all rules. */
export const ruleMarker = "-- mcpgen: verify and enforce ";

/** A constraint or a trigger. Its name changes whenever its definition does. */
export interface RuleObject {
  readonly name: string;
  readonly create: string;
}

/** How one engine holds rules. */
export interface RuleDdl {
  objectsOf(table: Table): RuleObject[];
  /** Returns the objects that exist, with the script that drops each. */
  existing(database: Database): Promise<{ name: string; drop: string }[]>;
}

export function ruleObject(
  table: Table,
  kind: string,
  createAs: (name: string) => string,
): RuleObject {
  const name = derivedName([rulePrefix + kind, table.name], createAs(""));
  return { name, create: createAs(name) };
}

export async function dropRuleObjects(
  database: Database,
  ddl: RuleDdl,
  kept: readonly RuleObject[] = [],
): Promise<void> {
  for (const { name, drop } of await ddl.existing(database))
    if (!kept.some((it) => it.name === name)) await database.script(drop);
}

export async function updateRuleObjects(
  database: Database,
  ddl: RuleDdl,
  tables: readonly Table[],
): Promise<void> {
  const wanted = tables.flatMap((table) => ddl.objectsOf(table));
  await dropRuleObjects(database, ddl, wanted);
  const present = new Set((await ddl.existing(database)).map(({ name }) => name));
  for (const { name, create } of wanted)
    if (!present.has(name) && present.add(name)) await database.script(create);
}

/** A rule's SQL, for one engine and one name of the row, such as `new.`. */
export class RuleSql {
  readonly #table: Table;
  readonly #syntax: ConstraintSyntax;

  constructor(table: Table, syntax: ConstraintSyntax) {
    this.#table = table;
    this.#syntax = syntax;
  }

  column(name: string): string | undefined {
    const field = this.#table.fields[name];
    return field && this.#syntax.column(columnOf(this.#table, name), field);
  }

  /** Returns the conditions that each record must not make false, with the rule that each stands for. */
  checks(): { text: string; test: string }[] {
    const { checks = [], noOverlap = [], softDelete } = this.#table;
    const ordered = noOverlap.map(({ from, to }) => {
      const [start, end] = [this.column(from), this.column(to)];
      return { text: `${from} <= ${to}`, test: start && end && `(${start} <= ${end})` };
    });
    const own = checks.map((it) => ({
      text: it.text,
      test: expressionSql(this.#table, it, this.#syntax),
    }));
    const unlessDeleted =
      softDelete === undefined ? "" : `${this.column(softDelete)} is not null or `;
    return [...own, ...ordered].flatMap(({ text, test }) =>
      test === undefined ? [] : [{ text, test: unlessDeleted + test }],
    );
  }

  /** Tests whether a record takes up a span. Returns undefined if the engine cannot. */
  takesUpSpan({ per, from, to, where = [] }: NoOverlap): string | undefined {
    const { softDelete } = this.#table;
    if ([...per, from, to].some((name) => this.column(name) === undefined)) return undefined;
    const tests = [
      ...[...per, from].map((name) => `${this.column(name)} is not null`),
      `coalesce(${this.column(from)} < ${this.column(to)}, true)`,
      ...where.map((it) => conditionSql(this.#table, it, this.#syntax)),
      ...(softDelete === undefined ? [] : [`${this.column(softDelete)} is null`]),
    ];
    return tests.includes(undefined) ? undefined : tests.join(" and ");
  }

  /** Tests whether an update from the row `old` is one that a field's transitions do not allow. */
  refusesTransition(name: string, field: Field, old: RuleSql): string {
    const [before, after] = [old.column(name), this.column(name)];
    const literal = (value: string) => this.#syntax.stored(field, value);
    const allowed = Object.entries(field.transitions ?? {})
      .filter(([, next]) => next.length > 0)
      .map(
        ([from, next]) =>
          `(${before} = ${literal(from)} and ${after} in (${next.map(literal).join(", ")}))`,
      );
    return `${before} is not null and not coalesce(${[`${before} = ${after}`, ...allowed].join(" or ")}, false)`;
  }
}
