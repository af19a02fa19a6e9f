import { code } from "../diagnostics/diagnostic.js";
import type { CallerLookup, Server } from "../model/model.js";
import { actionsOf, traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { hasAnyRole } from "../runtime/access/identity.js";
import { dependenciesOf } from "../runtime/values/dependencies.js";
import { actions, type Grant } from "../runtime/values/grant.js";
import { splitPath } from "../runtime/values/paths.js";
import type { Table } from "../runtime/values/table.js";
import type { Finding, LintContext } from "./rule.js";

export function* editableCaller({ server }: LintContext): Generator<Finding> {
  const caller = server.auth?.caller;
  if (!caller) return;
  const reported = new Set<string>();
  // Without roles, every caller gets every tool.
  for (const role of server.roles.length > 0 ? server.roles : [undefined]) {
    if (role !== undefined && isAlmighty(server, role)) continue;
    const tools = role === undefined ? server.tools : toolsOf(server, role);
    for (const { table, name } of fieldsAtStake(caller, role)) {
      const tool = tools.find((it) => writesField(it, table, name));
      const entity = server.entities.find((it) => it.table === table);
      const at = `${entity?.name}.${name}`;
      if (!tool || reported.has(at)) continue;
      reported.add(at);
      yield {
        at,
        place: entity?.table.fields[name]?.place.key ?? caller.place,
        message: `${code(at)} decides a caller's rights, and ${role === undefined ? "any caller" : `the role ${code(role)}`} can write it with ${code(tool.name)}`,
        fix: "leave it out of the tool's `fields`, `hide` it from the role, or fix it with the role's `where`",
        related: caller.place,
      };
    }
  }
}

function toolsOf({ views }: Server, role: string): Tool[] {
  return views.get(role)?.tools.filter(({ roles }) => hasAnyRole(roles, [role])) ?? [];
}

/** Such a role has nothing to gain. */
function isAlmighty({ entities, tools, resources, prompts, storage }: Server, role: string) {
  const isAll = ({ can, where = [], hide = [] }: Grant) =>
    can.length === actions.length && where.length + hide.length === 0;
  return (
    Object.keys(storage.session).length === 0 &&
    entities.every(({ table: { access } }) => !access || (access[role] && isAll(access[role]))) &&
    [...tools, ...resources, ...prompts].every(({ roles }) => hasAnyRole(roles, [role]))
  );
}

/** A field that the role's `where` fixes has the same value before and after each of its writes. */
function fieldsAtStake({ entity, by, role: rolePath, claims }: CallerLookup, role?: string) {
  const isFree = ({ table, name }: { table: Table; name: string }) =>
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
