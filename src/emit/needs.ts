import type { Entity } from "../model/model.js";
import type { EntityResource } from "../model/resources.js";
import type { EntityTool, FieldArgument, Tool } from "../model/tools/tool.js";
import { actionOf, isWithheld, writtenBy } from "../model/views.js";
import type { Action } from "../runtime/access/rules.js";
import { isRequired } from "../runtime/values/field.js";
import { capitalised, sentence } from "../surface/wording.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal } from "./text.js";

// The `needs` of a tool or a resource, from which the server works out what several roles get together.
// It is left out where each role that may take the action gets all of it.

function actorsOf({ table }: Entity, action: Action): string[] {
  return Object.entries(table.access ?? {}).flatMap(([role, { can }]) =>
    can.includes(action) ? [role] : [],
  );
}

function emitted(needs: object, entity: Entity, context: Context, file: SourceFile): object {
  const given = Object.entries(needs).filter(
    ([, value]) => typeof value === "string" || Object.keys(value ?? {}).length > 0,
  );
  const table = new Code(context.table(file, entity));
  return { needs: new Code(literal({ table, ...Object.fromEntries(given) }, 1)) };
}

function summaryOf({ name, description }: Tool | EntityResource): string {
  return sentence(description ?? capitalised(name.replaceAll("_", " ")));
}

/** By argument, the paths that its choices name. */
function choicesOf(tool: EntityTool): [argument: string, paths: readonly string[]][] {
  if (tool.kind === "update") return [["clear", tool.clearable]];
  if (tool.kind === "aggregate")
    return [
      ["group_by", tool.groups],
      ["metrics", tool.measured],
    ];
  if (tool.kind !== "search") return [];
  return [
    ["sort", tool.sorts.map((it) => it.replace(/^-/, ""))],
    ["fields", tool.choices],
  ];
}

function readingArguments(tool: EntityTool): FieldArgument[] {
  return [
    ...("key" in tool ? tool.key : []),
    ...("filters" in tool ? tool.filters : []),
    ...("version" in tool && tool.version ? [tool.version] : []),
  ];
}

export function toolNeeds(context: Context, file: SourceFile, tool: Tool): object {
  if (!tool.entity || context.server.roles.length < 2) return {};
  const { entity } = tool;
  const { fields } = entity.table;
  const action = actionOf(tool);
  const actors = actorsOf(entity, action);
  const isLimited = (path: string) => actors.some((role) => isWithheld(entity, path, role));
  const isLimitedToWrite = (path: string) => {
    const target = fields[path]?.ref?.table();
    const reads = (role: string) => target?.access?.[role]?.can.includes("read") ?? !target;
    return isLimited(path) || !actors.every(reads);
  };
  const pathsOf = (all: readonly FieldArgument[], test: (path: string) => boolean) =>
    Object.fromEntries(all.filter(({ path }) => test(path)).map(({ name, path }) => [name, path]));

  const given = "given" in tool ? tool.given : [];
  const required = given.filter(({ field }) => isRequired(field)).map(({ path }) => path);
  const searched = tool.kind === "search" ? tool.searched : [];
  const returns = tool.kind === "search" ? tool.columns : tool.returns;
  const limits = {
    reads: tool.where.map(([path]) => path).filter(isLimited),
    writes: [...writtenBy(tool), ...required].filter(isLimited),
    reading: pathsOf(readingArguments(tool), isLimited),
    writing: pathsOf(given, isLimitedToWrite),
    choosing: choicesOf(tool).flatMap(([name, paths]) =>
      paths.some(name === "clear" ? isLimitedToWrite : isLimited) ? [name] : [],
    ),
    searched: searched.some(isLimited) ? searched : [],
  };
  const shown = tool.kind === "aggregate" ? [] : (returns ?? Object.keys(fields));
  if (!shown.some(isLimited) && Object.values(limits).every((it) => Object.keys(it).length === 0))
    return {};
  return emitted({ action, summary: summaryOf(tool), ...limits, returns }, entity, context, file);
}

export function resourceNeeds(
  context: Context,
  file: SourceFile,
  resource: EntityResource,
): object {
  const { entity, variables, returns } = resource;
  const reads = variables.map(({ path }) => path);
  const isLimited = (path: string) =>
    actorsOf(entity, "read").some((role) => isWithheld(entity, path, role));
  if (context.server.roles.length < 2 || ![...reads, ...(returns ?? [])].some(isLimited)) return {};
  const needs = { action: "read", summary: summaryOf(resource), reads, returns };
  return emitted(needs, entity, context, file);
}
