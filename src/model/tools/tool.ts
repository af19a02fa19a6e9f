import type { EngineName } from "../../engines/index.js";
import type { ErrorCode } from "../../runtime/common/errors.js";
import type { Parser } from "../../runtime/sql/parser.js";
import type { BoundQuery } from "../../runtime/sql/tree.js";
import type { CallShape } from "../../runtime/tools/call-shape.js";
import type { Format } from "../../runtime/tools/child-list.js";
import type { Api } from "../../runtime/upstream/api.js";
import type { Operation } from "../../runtime/upstream/operation.js";
import type { Operator } from "../../runtime/values/condition.js";
import type { Computation } from "../../runtime/values/field.js";
import type { Json, Values } from "../../runtime/values/json.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { EntityKind, ToolKind, ToolSpec } from "../../spec/tool-schema.js";
import type { Entity, SpecField, SpecFields } from "../model.js";

export interface Tools {
  get: GetTool;
  search: SearchTool;
  create: CreateTool;
  update: UpdateTool;
  upsert: UpsertTool;
  delete: DeleteTool;
  restore: RestoreTool;
  aggregate: AggregateTool;
  explore: ExploreTool;
  describe: DescribeTool;
  report: ReportTool;
  sql: SqlTool;
  http: HttpTool;
  custom: CustomTool;
}

export type Tool = Tools[ToolKind];

export type EntityTool = Tools[EntityKind];

export type StandaloneTool = Exclude<Tool, EntityTool>;

/** One function for each kind of tool. Each stage of the compiler has such a table. */
export type ByKind<Rest extends unknown[], Result, Kinds extends ToolKind = ToolKind> = {
  readonly [Kind in Kinds]: (tool: Tools[Kind], ...rest: Rest) => Result;
};

export function dispatch<Kind extends ToolKind, Rest extends unknown[], Result>(
  table: ByKind<Rest, Result, Kind>,
  tool: Tools[Kind] & { readonly kind: Kind },
  ...rest: Rest
): Result {
  return table[tool.kind](tool, ...rest);
}

export interface Argument {
  readonly name: string;
  readonly field: SpecField;
}

export function argumentsOf(fields: SpecFields): Argument[] {
  return Object.entries(fields).map(([name, field]) => ({ name, field }));
}

export function fieldsOf(all: readonly Argument[]): SpecFields {
  return Object.fromEntries(all.map(({ name, field }) => [name, field]));
}

/** Returns all that a tool's body gets: its arguments, and the inputs from claims. */
export function inputsOf(tool: StandaloneTool): Argument[] {
  return [...tool.arguments, ...tool.claimed];
}

/** An argument that stands for a field of the record. */
export interface FieldArgument extends Argument {
  readonly path: string;
}

export interface Filter extends FieldArgument {
  readonly operator: Operator;
}

export type FixedCondition = readonly [path: string, operator: Operator, value: Json];

export type Assignment = { readonly name: string } & (
  | { readonly value: Json }
  | { readonly auto: "now" }
  | { readonly claim: string }
  | { readonly expression: Computation }
);

export type Example = { readonly input: Values } & (
  | { readonly expect: Values }
  | { readonly error: ErrorCode }
);

/** What every tool has. */
export interface BaseTool extends CallShape {
  readonly name: string;
  /** The tool's declaration, or its entity's if the tool is derived. */
  readonly place: Place;
  readonly title: string | undefined;
  readonly description: string | undefined;
  readonly deprecated: string | boolean;
  readonly confirm: boolean;
  /** The caller needs one of these roles. */
  readonly roles: readonly string[] | undefined;
  /** Whether it stays in the list under on-demand discovery. */
  readonly isListed: boolean;
  readonly examples: readonly Example[];
}

/** What every tool on an entity has. */
export interface BaseEntityTool extends BaseTool {
  readonly entity: Entity;
  /** Undefined if the tool returns the default paths for its kind. */
  readonly returns: readonly string[] | undefined;
  readonly where: readonly FixedCondition[];
  /** How a list is shown, be it the result or the children in it. */
  readonly format: Format;
}

/** What every tool without an entity of its own has. */
interface BaseStandaloneTool extends BaseTool {
  readonly entity?: undefined;
  readonly arguments: readonly Argument[];
  /** The inputs that the caller's claims fill. Each field has a `claim`. */
  readonly claimed: readonly Argument[];
  readonly output: SpecFields | undefined;
}

export interface ExploreTool extends BaseStandaloneTool {
  readonly kind: "explore";
  readonly entities: readonly Entity[];
  /** Whether an entity that the spec gains is explored too. */
  readonly exploresAll: boolean;
  readonly timeZone: string;
  readonly maxRows: number;
  /** The name of its `describe` tool, if it has one. */
  readonly describedBy: string | undefined;
}

export interface DescribeTool extends BaseStandaloneTool {
  readonly kind: "describe";
  readonly explore: ExploreTool;
}

/** The paths of an entity that a query can read. */
export interface EntityRead {
  readonly entity: Entity;
  readonly paths: readonly string[];
}

export interface ReportTool extends BaseStandaloneTool {
  readonly kind: "report";
  readonly text: string;
  readonly query: BoundQuery;
  readonly reads: readonly EntityRead[];
  readonly output: SpecFields;
  readonly timeZone: string;
  readonly one: boolean;
  readonly format: Format;
}

export interface CustomTool extends BaseStandaloneTool {
  readonly kind: "custom";
  readonly writes: boolean;
}

export interface SqlTool extends Omit<CustomTool, "kind"> {
  readonly kind: "sql";
  readonly statements: { readonly [Name in EngineName]?: string | undefined };
  readonly one: boolean;
  readonly format: Format;
}

export interface HttpTool extends Omit<CustomTool, "kind"> {
  readonly kind: "http";
  readonly operation: Operation;
  /** The fields of `output` that come from the reply's headers. `output` has only the body's. */
  readonly headers: SpecFields;
  readonly pick: string | undefined;
  readonly list: boolean;
  readonly format: Format;
}

interface WithArguments extends BaseEntityTool {
  /** The tool's arguments, or with `many` those of one item, in the order in which they are advertised. */
  readonly arguments: readonly Argument[];
}

interface WithKey {
  /** The arguments that find the record. */
  readonly key: readonly FieldArgument[];
}

interface WithValues {
  /** The arguments whose values are stored. */
  readonly inputFields: readonly FieldArgument[];
  readonly set: readonly Assignment[];
}

interface WithChanges extends WithKey, WithValues {
  /** The paths that `clear` may name. */
  readonly clearable: readonly string[];
}

export interface GetTool extends WithArguments, WithKey {
  readonly kind: "get";
}

export interface SearchTool extends WithArguments {
  readonly kind: "search";
  readonly filters: readonly Filter[];
  /** The paths that `query` looks in. */
  readonly searchPaths: readonly string[];
  /** Each sortable path, ascending and descending. The first entry is the default. */
  readonly sorts: readonly string[];
  /** The paths that a page shows by default. */
  readonly columns: readonly string[];
  /** The paths that `fields` may name. Empty if that argument is not offered. */
  readonly selectablePaths: readonly string[];
  /** The default of `limit`. */
  readonly pageSize: number;
}

export interface AggregateTool extends WithArguments {
  readonly kind: "aggregate";
  readonly filters: readonly Filter[];
  /** The paths that `group_by` may name. */
  readonly groups: readonly string[];
  /** The paths whose sum, average, minimum and maximum `metrics` may ask for. */
  readonly metricPaths: readonly string[];
  /** The paths whose distinct values `metrics` may count. */
  readonly distinctPaths: readonly string[];
  /** Which of these arguments it has for its groups. A filter of the same name takes precedence. */
  readonly paging: readonly ("sort" | "limit" | "cursor")[];
}

export type FilteredTool = SearchTool | AggregateTool;

export interface CreateTool extends WithArguments, WithValues {
  readonly kind: "create";
  readonly children: readonly ChildInput[];
}

/** The children of one relation that a create takes. */
export interface ChildInput {
  /** The name of the relation, and of its argument. */
  readonly name: string;
  /** The child's field that refers to the new record. */
  readonly by: string;
  /** How one child is created. With a link, that is the link. */
  readonly tool: CreateTool;
}

export interface UpsertTool extends WithArguments, WithChanges {
  readonly kind: "upsert";
}

export interface RestoreTool extends WithArguments, WithKey {
  readonly kind: "restore";
}

export interface UpdateTool extends WithArguments, WithChanges {
  readonly kind: "update";
  /** The fields that `set` empties. */
  readonly clearedFields: readonly string[];
  readonly version: FieldArgument | undefined;
}

export interface DeleteTool extends WithArguments, WithKey {
  readonly kind: "delete";
  readonly version: FieldArgument | undefined;
}

/** The input of a kind's resolver. */
export interface ResolveContext {
  readonly base: BaseTool;
  readonly spec: ToolSpec;
  /** The tool's own format, or else the spec's. */
  readonly format: Format;
  readonly entities: readonly Entity[];
  readonly apis: ReadonlyMap<string, Api>;
  readonly timeZone: string;
  /** It is loaded only for a spec that has a report or an expression. */
  readonly parse: Parser | undefined;
  readonly problems: Problems;
}

/** The input of the resolver of an entity tool, once its entity has been found. */
export interface EntityResolveContext extends Omit<ResolveContext, "base"> {
  readonly common: BaseEntityTool;
  /** The arguments that only expressions read. */
  readonly inputs: readonly Argument[];
  /** For the children in a create's `with`: what their paths in `fields` and `set` start with. */
  readonly prefix?: string;
}
