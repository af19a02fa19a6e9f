import type { ColumnDefinition, Step } from "./steps.js";

export interface DeclaredColumn extends ColumnDefinition {
  /** What `alter column` has done to it since, in order. */
  readonly changes: readonly string[];
}

/** The schema that a run of migrations declares, read from their text. Names are in lower case. */
export class DeclaredSchema {
  readonly tables = new Map<string, Map<string, DeclaredColumn>>();
  /** Indexes, constraints, triggers and views. */
  readonly objects = new Set<string>();
  /** False after a statement that may have changed the schema in a way that is not followed here. */
  isComplete = true;

  constructor(steps: readonly Step[] = []) {
    for (const step of steps) this.add(step);
  }

  column(table: string, name: string): DeclaredColumn | undefined {
    return this.tables.get(table.toLowerCase())?.get(name.toLowerCase());
  }

  add(step: Step): void {
    const table = "table" in step ? step.table.toLowerCase() : "";
    const name = "name" in step ? step.name.toLowerCase() : "";
    const columns = this.tables.get(table) ?? new Map<string, DeclaredColumn>();
    const column = columns.get(name);
    const declare = (it: ColumnDefinition) =>
      columns.set(it.name.toLowerCase(), { ...it, changes: [] });
    if (step.kind === "create table") {
      step.columns.forEach(declare);
      this.tables.set(table, columns);
    }
    if (step.kind === "drop table" || step.kind === "rename table") this.tables.delete(table);
    if (step.kind === "rename table") this.tables.set(step.to.toLowerCase(), columns);
    if (step.kind === "add column") declare(step.column);
    if (step.kind === "drop column" || step.kind === "rename column") columns.delete(name);
    if (step.kind === "rename column" && column)
      columns.set(step.to.toLowerCase(), { ...column, name: step.to });
    if (step.kind === "alter column" && column)
      columns.set(name, { ...column, changes: [...column.changes, step.change] });
    if (step.kind === "create object" || step.kind === "add constraint") this.objects.add(name);
    if (step.kind === "drop object" || step.kind === "drop constraint") this.objects.delete(name);
    if (step.kind === "unknown" && !/^(?:select|with|pragma)\b/i.test(step.sql))
      this.isComplete = false;
  }
}
