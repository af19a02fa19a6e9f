import type { Assignment, Common, FieldArgument } from "../../model/tools/tool.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal } from "../text.js";

/** What a kind of tool adds to its file. */
export interface Body {
  /** How the result is shown. */
  readonly output: string;
  /** Statements that come before the call. */
  readonly guards?: readonly string[];
  /** The call to the store. */
  readonly call: string;
}

export interface BodyScope {
  readonly file: SourceFile;
  /** The entity's table. */
  readonly table: string;
  /** The entity's repository. */
  readonly records: string;
}

export function input(name: string): Code {
  return new Code(`input.${name}`);
}

/** `{ id: input.employee_id }` */
export function fromArguments(given: readonly FieldArgument[]): Record<string, Code> {
  return Object.fromEntries(given.map(({ name, path }) => [path, input(name)]));
}

export function assigned(
  file: SourceFile,
  { entity }: Common,
  set: readonly Assignment[],
): Record<string, unknown> {
  const clock = (name: string) =>
    file.runtime("values/time", entity.table.fields[name]?.type === "date" ? "today" : "now");
  return Object.fromEntries(
    set.map((it) => [it.name, "value" in it ? it.value : new Code(`${clock(it.name)}()`)]),
  );
}

export function guardOf({ where }: Common, version?: FieldArgument): object {
  return { ...(where.length > 0 && { where }), ...(version && { version: input(version.name) }) };
}

/** A call whose last argument is left out when it is an empty object. */
export function callWith(
  callee: string,
  required: readonly unknown[],
  options: object = {},
): string {
  const all = Object.keys(options).length > 0 ? [...required, options] : required;
  return `${callee}(${all.map((it) => literal(it)).join(", ")})`;
}

export function recordOutput({ returns }: Common, { file, table }: BodyScope): string {
  return callWith(file.runtime("tools/record", "recordOf"), [new Code(table)], returns);
}
