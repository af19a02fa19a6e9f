import type {
  Assignment,
  AuthoredTool,
  Common,
  DeleteTool,
  FieldArgument,
  UpdateTool,
} from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/store/table.js";
import { sourceOf, visibleAssignments } from "../../surface/wording.js";
import type { Context } from "../context.js";
import { linkedPaths } from "../links.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal } from "../text.js";

/** What a kind of tool adds to its file. */
export interface Body {
  /** How the result is shown. */
  readonly output: string;
  /** Statements that come before the call. */
  readonly guards?: readonly string[];
  /** The call to the store, or to the handler. */
  readonly call: string;
  /** What a person is asked, for a tool that needs confirming. */
  readonly question?: () => string;
}

export interface BodyScope {
  readonly file: SourceFile;
  readonly context: Context;
}

export function tableOf({ entity }: Common, { file, context }: BodyScope): string {
  return file.value(context.entityModule(entity), context.symbols.entity(entity).table);
}

export function recordsOf({ entity }: Common, { context }: BodyScope): string {
  return `store.${context.symbols.entity(entity).repository}`;
}

export function asking(file: SourceFile, action: string, details: object): string {
  return callWith(file.runtime("tools/question", "question"), [action, details]);
}

/** The question for a tool that only its own words can explain. */
export function askingToRun(
  file: SourceFile,
  { name, title, description, arguments: given }: AuthoredTool,
): string {
  return asking(
    file,
    [`Run ${title ?? name}?`, description].filter(Boolean).join(" "),
    given.length > 0 ? { given: new Code("input") } : {},
  );
}

/** Asks the store for those of the returned paths that cross a reference. */
export function linkedOf({ entity, returns }: Pick<Common, "entity" | "returns">): object {
  const linked = linkedPaths(entity, returns);
  return linked.length > 0 ? { with: linked } : {};
}

/** A question that shows the record as it is stored. */
export function askingAbout(
  tool: UpdateTool | DeleteTool,
  scope: BodyScope,
  verb: string,
  given?: object,
): string {
  const record = new Code(
    `await ${callWith(`${recordsOf(tool, scope)}.get`, [fromArguments(tool.key)], guardOf(tool))}`,
  );
  return asking(scope.file, `${verb} this ${nounOf(tool.entity.table)}?`, {
    table: new Code(tableOf(tool, scope)),
    record,
    ...(given && { given }),
  });
}

/** The fixed values that a person may be shown. */
export function shownAssignments({ entity }: Common, set: readonly Assignment[]): object {
  return Object.fromEntries(
    visibleAssignments(entity, set).map((it) => [it.name, "value" in it ? it.value : sourceOf(it)]),
  );
}

export function input(name: string): Code {
  return new Code(`input.${name}`);
}

/** `{ id: input.employee_id }` */
export function fromArguments(given: readonly FieldArgument[]): Record<string, Code> {
  return Object.fromEntries(given.map(({ name, path }) => [path, input(name)]));
}

export function assigned(
  scope: BodyScope,
  tool: Common,
  set: readonly Assignment[],
): Record<string, unknown> {
  const { file } = scope;
  const valueOf = (it: Assignment) => {
    if ("value" in it) return it.value;
    if ("claim" in it)
      return new Code(
        callWith(file.runtime("access/claims", "claimFor"), [
          new Code(tableOf(tool, scope)),
          it.name,
          it.claim,
          new Code("caller"),
        ]),
      );
    return new Code(
      `${file.runtime("values/time", tool.entity.table.fields[it.name]?.type === "date" ? "today" : "now")}()`,
    );
  };
  return Object.fromEntries(set.map((it) => [it.name, valueOf(it)]));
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

export function recordOutput(tool: Common, scope: BodyScope): string {
  return callWith(
    scope.file.runtime("tools/record", "recordOf"),
    [new Code(tableOf(tool, scope))],
    tool.returns,
  );
}
