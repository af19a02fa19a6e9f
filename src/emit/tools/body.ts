import type { Entity } from "../../model/model.js";
import { parametersIn } from "../../model/tools/inputs.js";
import {
  type Assignment,
  type BaseEntityTool,
  type FieldArgument,
  type FilteredTool,
} from "../../model/tools/tool.js";
import { isUtc } from "../../runtime/sql/values/zone.js";
import { type Field, isInstant } from "../../runtime/values/field.js";
import { groupByRelation } from "../../runtime/values/path-parser.js";
import type { Context } from "../context.js";
import { assignmentLiteral } from "../derived.js";
import { linkedPaths } from "../links.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, literal, multilineArray } from "../text.js";

/** The parts of a tool's file that depend on its kind. */
export interface Body {
  /** Code for the tool's `output`, which formats the result. */
  readonly output: string;
  /** Arguments whose code replaces the default for this kind. */
  readonly arguments?: Record<string, Code>;
  /** Arguments that a `Spread` among those declares. */
  readonly spreadArguments?: readonly string[];
  /** Whether the body has declared or imported the arguments itself. */
  readonly declaresInput?: boolean;
  /** Code for the tool's `variantFor`, if it reads entities with a query. */
  readonly variantFor?: string;
  /** The pattern of the body's second parameter, if it is not `{ store }`. */
  readonly context?: string;
  /** Code for the tool's `checkIntent`. */
  readonly checkIntent?: string;
  /** Statements that come before the call. */
  readonly guards?: readonly string[];
  /** The call to the store, or to the handler. */
  readonly call: string;
  /** Returns code for the confirmation question, for a tool with `confirm`. */
  readonly question?: () => string;
  /** Whether that code awaits a read from the store. */
  readonly questionReads?: boolean;
}

export interface BodyScope {
  readonly file: SourceFile;
  readonly context: Context;
}

export function tableOf({ entity }: BaseEntityTool, { file, context }: BodyScope): string {
  return context.table(file, entity);
}

export function repositoryOf({ entity }: BaseEntityTool, { context }: BodyScope): string {
  return context.repository(entity);
}

/** Returns the options that read the returned paths, and no computed field besides. */
export function linkOptions({
  entity,
  returns,
}: Pick<BaseEntityTool, "entity" | "returns">): object {
  const computed = Object.keys(entity.table.computed ?? {});
  const wanted = computed.filter((name) => returns?.includes(name) ?? true);
  const isNarrowed = wanted.length < computed.length;
  const paths = [...(isNarrowed ? wanted : []), ...linkedPaths(entity, returns)];
  return { ...(paths.length > 0 && { with: paths }), ...(isNarrowed && { computed: false }) };
}

/** Returns code for the tables of entities, by the names that a query calls them. */
export function namedTables(entities: readonly Entity[], { file, context }: BodyScope): Code {
  const tables = entities.map((it) => [it.plural, new Code(context.table(file, it))]);
  return new Code(literal(Object.fromEntries(tables), 1));
}

export function input(name: string, source = "input"): Code {
  return new Code(`${source}.${name}`);
}

/** Returns code for a list with this value for each of the `items` of a tool with `many`. */
export function forEachInput(value: object): Code {
  const text = literal(value);
  return new Code(`items.map((${/\binput\b/.test(text) ? "input" : ""}) => (${text}))`);
}

/** Returns members such as `{ id: input.employee_id }`. */
export function fromArguments(
  fieldArguments: readonly FieldArgument[],
  source?: string,
): Record<string, Code> {
  return Object.fromEntries(fieldArguments.map(({ name, path }) => [path, input(name, source)]));
}

/** In a create's children, `prefix` has the relation's name. */
export function assignedValues(
  scope: BodyScope,
  tool: BaseEntityTool,
  set: readonly Assignment[],
  prefix = "",
): Record<string, unknown> {
  const { file } = scope;
  const valueOf = (it: Assignment) => {
    if ("value" in it) return it.value;
    if ("expression" in it) {
      const computation = assignmentLiteral(
        scope.context,
        file,
        tool.name,
        prefix + it.name,
        it.expression,
      );
      const hasInputs = parametersIn(it.expression.text).length > 0;
      return new Code(
        callWith(file.runtime("fromExpression"), [
          computation,
          ...(hasInputs ? [new Code("input")] : []),
        ]),
      );
    }
    if ("claim" in it)
      return new Code(
        callWith(file.runtime("claimFor"), [
          new Code(tableOf(tool, scope)),
          it.name,
          it.claim,
          new Code("caller"),
        ]),
      );
    const { fields, isUnmanaged } = tool.entity.table;
    const time = clockCode(scope, fields[it.name]);
    return isUnmanaged ? new Code(callWith(file.runtime("fromClock"), [time])) : time;
  };
  return Object.fromEntries(set.map((it) => [it.name, valueOf(it)]));
}

function clockCode({ file, context }: BodyScope, field: Field | undefined): Code {
  if (!field || isInstant(field)) return new Code(`${file.runtime("now")}()`);
  const { timeZone } = context.server;
  const clock = field.type === "date" ? "today" : "wallTime";
  return new Code(callWith(file.runtime(clock), isUtc(timeZone) ? [] : [timeZone]));
}

export function conditionOptions({ where }: BaseEntityTool, version?: FieldArgument): object {
  return { ...(where.length > 0 && { where }), ...(version && { version: input(version.name) }) };
}

/** Returns the `filters` option of a search or an aggregate, if the tool has any. */
export function filterOptions({ filters }: FilteredTool): object {
  const conditions = filters.map(({ path, operator, name }) => [path, operator, input(name)]);
  return conditions.length > 0 ? { filters: multilineArray(conditions) } : {};
}

export function recordOutput(tool: BaseEntityTool, scope: BodyScope): string {
  return recordOfCode(scope.file, tableOf(tool, scope), tool);
}

/** Returns code for one of the outputs of an upsert or a tool with `many`. */
export function listOutput(name: string, tool: BaseEntityTool, scope: BodyScope): string {
  const { returns, format } = tool;
  return callWith(scope.file.runtime(name), [new Code(tableOf(tool, scope))], {
    ...(returns && { returns }),
    ...(format !== "table" && { format }),
  });
}

export function recordOfCode(
  file: SourceFile,
  table: string,
  { entity, returns, format }: Pick<BaseEntityTool, "entity" | "returns" | "format">,
): string {
  const hasChildren = groupByRelation(entity.table, returns ?? []).length > 0;
  const given = [
    ...(returns ? [returns] : []),
    ...(hasChildren && format !== "table" ? [format] : []),
  ];
  return callWith(file.runtime("recordOf"), [new Code(table), ...given]);
}
