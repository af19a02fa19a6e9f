import { groupBy } from "../model/group-by.js";
import type { Entity, Server, RoleView } from "../model/model.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { pathsShownBy } from "../model/tools/usage.js";
import { toolsOfRole } from "../model/views.js";
import { dispatcherDeclaration, finderDeclaration } from "../runtime/discovery/declarations.js";
import type { ServerDefinition } from "../runtime/server/definition.js";
import { joinList } from "../runtime/text/wording.js";
import type { Declaration } from "../runtime/tools/tool.js";
import { Problems } from "../spec/problems.js";
import { declareTool } from "./declaration.js";
import { pagedByOf } from "./paged-by.js";
import {
  type PromptSurface,
  promptSurface,
  type ResourceSurface,
  resourceSurface,
} from "./resources.js";
import { pluralOf, asSentence, preferredTool } from "./wording.js";

/** All that a client sees of a server. */
export interface Surface {
  readonly info: ServerDefinition<unknown>["info"];
  readonly instructions: string;
  readonly tools: readonly ToolSurface[];
  /** What `tools/list` holds instead, with on-demand discovery. */
  readonly listed: readonly Declaration[] | undefined;
  readonly resources: readonly ResourceSurface[];
  readonly prompts: readonly PromptSurface[];
  /** Each role's surface, before it is filtered by the `roles` of tools, resources and prompts. */
  readonly views: ReadonlyMap<string, Surface>;
}

export interface ToolSurface {
  readonly tool: Tool;
  readonly declaration: Declaration;
}

/** The name of the internal toolset of a role's tools. No toolset in a spec can have this name. */
const roleSet = "";

export function surfaceOf(server: Server, problems: Problems): Surface {
  const { name, version, title, description } = server;
  const onEntities = server.tools.filter((tool) => tool.entity !== undefined);
  const byEntity = groupBy(onEntities, (tool): Entity | undefined => tool.entity);
  // A description mentions another tool only if every toolset with this tool has that one too.
  const isOfferedWith = (tool: Tool, other: Tool) =>
    [...server.toolsets.values()].every((set) => !set.includes(tool) || set.includes(other));
  const offeredWith = (tool: Tool, entity: Entity | undefined) =>
    (byEntity.get(entity) ?? []).filter((other) => isOfferedWith(tool, other));
  const pagersFor = (tool: Tool) =>
    tool.entity &&
    pagedByOf(tool.entity, pathsShownBy(tool), () =>
      server.tools.filter((other) => isOfferedWith(tool, other)),
    );
  const findersFor = (tool: Tool) => {
    const inChildren = traitsOf(tool).children.flatMap(({ name: list, tool: child }) =>
      child.arguments.map((it) => ({ ...it, name: `${list}.${it.name}` })),
    );
    const finders = [...tool.arguments, ...inChildren].flatMap(
      ({ name: argument, field: { ref } }) => {
        const search =
          ref &&
          preferredTool(
            offeredWith(
              tool,
              server.entities.find((it) => it.table === ref.table()),
            ),
            "search",
          );
        return search ? [[argument, search.name]] : [];
      },
    );
    return finders.length > 0 && { foundBy: Object.fromEntries(finders) };
  };
  const tools = server.tools.map((tool) => ({
    tool,
    declaration: {
      ...declareTool(tool, offeredWith(tool, tool.entity), server.entities, problems),
      ...findersFor(tool),
      ...pagersFor(tool),
    },
  }));
  const offered = server.toolsets.get(roleSet) ?? server.tools;
  return {
    info: {
      name,
      version,
      ...(title !== undefined && { title }),
      ...(description !== undefined && { description }),
    },
    instructions:
      server.instructions ??
      defaultInstructions(
        server,
        // All roles get the same instructions, so they must not name an entity that some role
        // cannot see.
        server.entities.filter((it) => byEntity.has(it) && !it.table.access),
      ),
    tools,
    listed:
      server.discovery === "list"
        ? undefined
        : [
            ...tools.flatMap(({ tool, declaration }) =>
              tool.isListed && offered.includes(tool) ? [declaration] : [],
            ),
            finderDeclaration([...server.toolsets.keys()].filter((it) => it !== roleSet)),
            ...[false, true].map(dispatcherDeclaration),
          ],
    resources: server.resources.map((resource) => resourceSurface(resource, server)),
    prompts: server.prompts.map(promptSurface),
    views: new Map(
      [...server.views].map(([role, view]) => [
        role,
        surfaceOf(serverForRole(role, view, server), new Problems()),
      ]),
    ),
  };
}

function serverForRole(role: string, view: RoleView, server: Server): Server {
  const named = (tools: readonly Tool[]) =>
    view.tools.filter(({ name }) => tools.some((it) => it.name === name));
  const toolsets = [...server.toolsets].map(([name, tools]) => [name, named(tools)] as const);
  // The role's tools form their own toolset, so that no description mentions a tool that the role
  // lacks.
  const own = toolsOfRole(role, server);
  const topics = toolsets.filter(([, tools]) => tools.some((it) => own.includes(it)));
  return { ...server, ...view, toolsets: new Map([...topics, [roleSet, own]]), views: new Map() };
}

function defaultInstructions({ name, description, tools }: Server, entities: Entity[]): string {
  const subjects = joinList(
    entities.length > 10
      ? [...entities.slice(0, 10).map(pluralOf), "more"]
      : entities.map(pluralOf),
    "and",
  );
  const purpose = description ?? (subjects === "" ? `The ${name} server` : `Tools for ${subjects}`);
  const paging = "A list with next_cursor has more: repeat the call with it as cursor.";
  return tools.some((tool) => traitsOf(tool).pageSize !== undefined)
    ? `${asSentence(purpose)} ${paging}`
    : asSentence(purpose);
}
