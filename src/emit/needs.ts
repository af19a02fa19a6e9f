import type { Entity } from "../model/model.js";
import type { EntityResource } from "../model/resources.js";
import { actionsOf, traitsOf } from "../model/tools/kinds.js";
import type { FieldArgument, Tool } from "../model/tools/tool.js";
import { fieldsSetBy, pathsReadBy, pathsShownBy } from "../model/tools/usage.js";
import { isHiddenFromRole } from "../model/views.js";
import { isRequired } from "../runtime/values/field.js";
import type { Action } from "../runtime/values/grant.js";
import { capitalised, asSentence } from "../surface/wording.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { Code, multilineArray, literal } from "./text.js";

// Generates the `needs` of a tool or a resource, from which the server computes what a caller with
// several roles gets. It is omitted if every role that may take the action gets all of it.

function rolesAllowedTo({ table }: Entity, ...actions: readonly Action[]): string[] {
  return Object.entries(table.access ?? {}).flatMap(([role, { can }]) =>
    actions.some((it) => can.includes(it)) ? [role] : [],
  );
}

function needsProperty(needs: object, entity: Entity, context: Context, file: SourceFile): object {
  const nonEmpty = Object.entries(needs).filter(
    ([, value]) => typeof value === "string" || Object.keys(value ?? {}).length > 0,
  );
  const lines = nonEmpty.map(([name, value]) => [
    name,
    name === "returns" || name === "searched" ? multilineArray(value) : value,
  ]);
  const table = new Code(context.table(file, entity));
  return { needs: new Code(literal({ table, ...Object.fromEntries(lines) }, 1)) };
}

function summaryOf({ name, description }: Tool | EntityResource): string {
  return asSentence(description ?? capitalised(name.replaceAll("_", " ")));
}

export function toolNeeds(context: Context, file: SourceFile, tool: Tool): object {
  if (!tool.entity || context.server.roles.length < 2) return {};
  const { entity } = tool;
  const { fields } = entity.table;
  const actions = actionsOf(tool);
  const action = actions.length > 1 ? actions : actions[0];
  const allowedRoles = rolesAllowedTo(entity, ...actions);
  const isLimited = (path: string) =>
    allowedRoles.some((role) => isHiddenFromRole(entity, path, role));
  const isLimitedToWrite = (path: string) => {
    const target = fields[path]?.ref?.table();
    const reads = (role: string) => target?.access?.[role]?.can.includes("read") ?? !target;
    return isLimited(path) || !allowedRoles.every(reads);
  };
  const pathsOf = (all: readonly FieldArgument[], test: (path: string) => boolean) =>
    Object.fromEntries(all.filter(({ path }) => test(path)).map(({ name, path }) => [name, path]));

  const {
    key,
    filters,
    version,
    inputFields,
    searchPaths,
    pathChoices,
    children,
    shownPaths: returns,
  } = traitsOf(tool);
  const required = inputFields.filter(({ field }) => isRequired(field)).map(({ path }) => path);
  const limits = {
    reads: pathsReadBy(tool).filter(isLimited),
    writes: [...fieldsSetBy(tool), ...required].filter(isLimited),
    readArguments: pathsOf([...key, ...filters, ...(version ? [version] : [])], isLimited),
    writeArguments: pathsOf(inputFields, isLimitedToWrite),
    childArguments: children.map(({ name }) => name),
    choiceArguments: pathChoices.flatMap(({ argument, paths, use }) =>
      paths.some(use === "write" ? isLimitedToWrite : isLimited) ? [argument] : [],
    ),
    searched: searchPaths.some(isLimited) ? searchPaths : [],
  };
  const shown = pathsShownBy(tool);
  if (!shown.some(isLimited) && Object.values(limits).every((it) => Object.keys(it).length === 0))
    return {};
  return needsProperty(
    { action, summary: summaryOf(tool), ...limits, returns },
    entity,
    context,
    file,
  );
}

export function resourceNeeds(
  context: Context,
  file: SourceFile,
  resource: EntityResource,
): object {
  const { entity, variables, returns } = resource;
  const reads = variables.map(({ path }) => path);
  const isLimited = (path: string) =>
    rolesAllowedTo(entity, "read").some((role) => isHiddenFromRole(entity, path, role));
  if (context.server.roles.length < 2 || ![...reads, ...(returns ?? [])].some(isLimited)) return {};
  const needs = { action: "read", summary: summaryOf(resource), reads, returns };
  return needsProperty(needs, entity, context, file);
}
