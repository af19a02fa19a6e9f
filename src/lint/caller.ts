import { code } from "../diagnostics/diagnostic.js";
import type { CallerLookup, Server } from "../model/model.js";
import { actionsOf, toolsOfKind, traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { toolsOfRole } from "../model/views.js";
import { hasAnyRole } from "../runtime/access/identity.js";
import { dependenciesOf } from "../runtime/values/dependencies.js";
import { actions, type Grant } from "../runtime/values/grant.js";
import { splitPath } from "../runtime/values/paths.js";
import { columnOf, type Table } from "../runtime/values/table.js";
import type { Finding, LintContext } from "./rule.js";
import { sqlWrites } from "./sql-writes.js";

interface TableField {
  readonly table: Table;
  readonly name: string;
}

export function* editableCaller({ server }: LintContext): Generator<Finding> {
  const caller = server.auth?.caller;
  if (!caller) return;
  const reported = new Set<string>();
  // Without roles, every caller gets every tool.
  for (const role of server.roles.length > 0 ? server.roles : [undefined]) {
    const hasFullAccess = role !== undefined && hasAllRecords(server, role);
    const gain = hasFullAccess && gainOf(server, role);
    if (hasFullAccess && !gain) continue;
    const fix = `it could gain only ${gain}, so accept this if you trust it with that`;
    for (const found of editsBy(server, caller, role)) {
      // Accepting this for an administrator must not hide the same field of another role.
      const finding = hasFullAccess ? { ...found, at: role, fix } : found;
      if (!reported.has(finding.at)) yield finding;
      reported.add(finding.at);
    }
  }
}

function* editsBy(server: Server, caller: CallerLookup, role?: string): Generator<Finding> {
  const tools = role === undefined ? server.tools : toolsOfRole(role, server);
  const who = role === undefined ? "any caller" : `the role ${code(role)}`;
  const findingOf = ({ table, name }: TableField, tool: Tool) => {
    const entity = server.entities.find((it) => it.table === table);
    const at = `${entity?.name}.${name}`;
    return {
      at,
      place: entity?.table.fields[name]?.place.key ?? caller.place,
      message: `${code(at)} decides a caller's rights, and ${who} can write it with ${code(tool.name)}`,
      fix: "leave it out of the tool's `fields`, `hide` it from the role, or fix it with the role's `where`",
      related: caller.place,
    };
  };
  for (const field of privilegeFields(caller, role)) {
    const tool = tools.find((it) => writesField(it, field.table, field.name));
    if (tool) yield findingOf(field, tool);
  }
  // A role's `where` does not apply to a `sql` tool.
  for (const tool of toolsOfKind(tools, "sql").filter(({ writes }) => writes)) {
    const claimed = tool.claimed.map(({ name }) => name);
    const field = privilegeFields(caller).find(({ table, name }) => {
      const target = { table: table.name, column: columnOf(table, name) };
      return Object.values(tool.statements).some((it) => it && sqlWrites(it, target, claimed));
    });
    const fix = "take the column out of the statement, or the role out of the tool's `roles`";
    if (field) yield { ...findingOf(field, tool), at: tool.name, place: tool.place.at("sql"), fix };
  }
}

function hasAllRecords({ entities }: Server, role: string): boolean {
  const hasFullAccess = ({ can, where = [], hide = [] }: Grant) =>
    can.length === actions.length && where.length + hide.length === 0;
  return entities.every(
    ({ table: { access } }) => !access || (access[role] && hasFullAccess(access[role])),
  );
}

/** Returns what a role that has `all` of every entity could still gain. */
function gainOf({ tools, resources, prompts, storage }: Server, role: string): string | undefined {
  if (Object.keys(storage.session).length > 0) return "the rows that the database's policies hide";
  const lacked = [...tools, ...resources, ...prompts].find((it) => !hasAnyRole(it.roles, [role]));
  return lacked && code(lacked.name);
}

/** A field that the role's `where` fixes has the same value before and after each of its writes. */
function privilegeFields({ entity, by, role: rolePath, claims }: CallerLookup, role?: string) {
  const isFree = ({ table, name }: TableField) =>
    role === undefined ||
    !table.access?.[role]?.where?.some(([path, operator]) => path === name && operator === "eq");
  const fieldsOf = (paths: readonly string[]) =>
    paths.flatMap((path) => dependenciesOf(entity.table, path)).filter(isFree);
  const rights = fieldsOf([
    ...(rolePath === undefined ? [] : [rolePath]),
    ...Object.values(claims),
  ]);
  // Whoever can put their id on another record gets that record's rights.
  return rights.length > 0 ? [...rights, ...fieldsOf(Object.keys(by))] : [];
}

function writesField(tool: Tool, table: Table, name: string): boolean {
  const { inputFields, set, children } = traitsOf(tool);
  // What a create fixes is the author's choice for a new record, as in a sign-up.
  const updates = tool.entity !== undefined && actionsOf(tool).includes("update");
  const assigned = set.filter((it) => updates || "expression" in it);
  const paths = [...inputFields.map(({ path }) => path), ...assigned.map((it) => it.name)];
  return (
    (tool.entity?.table.name === table.name && paths.some((path) => splitPath(path)[0] === name)) ||
    children.some((child) => writesField(child.tool, table, name))
  );
}
