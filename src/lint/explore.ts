import { code } from "../diagnostics/diagnostic.js";
import type { Entity, Server } from "../model/model.js";
import { isWriter, toolsOfKind } from "../model/tools/kinds.js";
import type { EntityTool, ExploreTool } from "../model/tools/tool.js";
import { hasAnyRole } from "../runtime/access/identity.js";
import { joinList } from "../runtime/text/wording.js";
import { revealedFields, visibleFields } from "./fields.js";
import type { Finding, LintContext } from "./rule.js";

/** A tool's `returns`, `where` and `roles` look like rules, but bind only that tool. */
export function* exploreReachesMore({ server }: LintContext): Generator<Finding> {
  const explorers = toolsOfKind(server.tools, "explore");
  if (explorers.length === 0) return;
  const typed = server.tools.filter((tool) => tool.entity !== undefined);
  const revealed = revealedFields({ ...server, tools: typed });
  for (const tool of explorers) {
    for (const entity of tool.entities) {
      const readers = typed.filter((it) => it.entity === entity && !isWriter(it));
      if (readers.length === 0) continue;
      const excess = [
        ...excessFields(entity, revealed),
        ...excessRows(readers),
        ...excessRoles(tool, entity, readers, server),
      ];
      for (const [what, fix] of excess)
        yield {
          at: `${tool.name}.${entity.name}`,
          place: tool.place.at("explore"),
          related: entity.place.key,
          message: `${code(tool.name)} reaches ${what} of ${code(entity.name)}, which all of its typed tools hold back`,
          fix: `${fix}, or leave ${code(entity.name)} out of \`explore\``,
        };
    }
  }
}

/** Something that an explore tool reaches and the typed tools do not. */
type Excess = [what: string, fix: string];

function excessFields({ table }: Entity, revealed: ReadonlyMap<object, string>): Excess[] {
  const names = visibleFields("", table.fields)
    .filter(({ field }) => !field.fields && !field.ref && !revealed.has(field))
    .map(({ at }) => at.slice(1))
    .filter((path) => !table.key.includes(path));
  const noun = names.length === 1 ? "the field" : "the fields";
  return names.length > 0
    ? [[`${noun} ${joinList(names.map(code), "and")}`, "set `hidden: true`"]]
    : [];
}

function excessRows(readers: readonly EntityTool[]): Excess[] {
  return readers.every(({ where }) => where.length > 0)
    ? [["the rows outside `where`", "move the conditions to a role's `where` under `access`"]]
    : [];
}

function excessRoles(
  tool: ExploreTool,
  { table }: Entity,
  readers: readonly EntityTool[],
  { roles }: Server,
): Excess[] {
  const extraRoles = roles.filter(
    (role) =>
      hasAnyRole(tool.roles, [role]) &&
      (!table.access || table.access[role]?.can.includes("read")) &&
      !readers.some((it) => hasAnyRole(it.roles, [role])),
  );
  return extraRoles.length > 0
    ? [
        [
          `for ${joinList(extraRoles.map(code), "and")} the records`,
          `give ${code(tool.name)} \`roles\` too`,
        ],
      ]
    : [];
}
