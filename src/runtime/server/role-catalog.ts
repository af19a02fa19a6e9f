import { hasAnyRole } from "../access/identity.js";
import { StartError, ToolError } from "../common/errors.js";
import { discoveryNames } from "../discovery/names.js";
import type { Prompt } from "../resources/prompt.js";
import type { Resource } from "../resources/resource.js";
import { joinList } from "../text/wording.js";
import { listAllTools, type ToolDirectory } from "../tools/directory.js";
import type { Tool } from "../tools/tool.js";
import { isObject } from "../values/json.js";
import type { Table } from "../values/table.js";
import type { ServerDefinition, ServerOptions } from "./definition.js";

/** Everything that is offered to callers with a given set of roles. */
export interface RoleCatalog<Store> extends ToolDirectory<Store> {
  /** The tools, by name. */
  readonly tools: ReadonlyMap<string, Tool<Store>>;
  readonly resources: readonly Resource<Store>[];
  readonly prompts: readonly Prompt<Store>[];
  /** Whether the caller gets nothing, for lack of a role. */
  readonly isDenied: boolean;
  /** Returns the tool that a call is for, if only other roles have it. */
  forbiddenName(name: string, args: Record<string, unknown>): string | undefined;
}

/**
 * Returns a function that builds and caches the catalog for a set of roles. If the roles are
 * undefined, the catalog has everything.
 */
export function roleCatalogs<Store>(
  definition: ServerDefinition<Store>,
  options: ServerOptions,
  tables: readonly Table[] | undefined,
): (roles: readonly string[] | undefined) => RoleCatalog<Store> {
  const { toolsets = {}, resources = [], prompts = [], discovery = listAllTools } = definition;
  const enabled = enabledTools(definition, options);
  const cache = new Map<string | undefined, RoleCatalog<Store>>();
  const needsRole = tables?.some(({ access }) => access) ?? true;

  function catalog(roles: readonly string[] | undefined): RoleCatalog<Store> {
    const isDenied = needsRole && roles?.length === 0;
    const forCaller = <Item extends { forRoles: (roles: readonly string[]) => Item | undefined }>(
      items: readonly Item[],
    ) => (roles ? items.flatMap((it) => (!isDenied && it.forRoles(roles)) || []) : items);
    const tools = new Map(forCaller(enabled).map((tool) => [tool.listing.name, tool]));
    const forbidden = new Map(
      enabled
        .filter(({ listing }) => !tools.has(listing.name))
        .map((tool) => [tool.listing.name, forbiddenTool(tool)]),
    );
    const { listings, resolve } = discovery({
      tools,
      toolsets,
      isReadOnly: options.readOnly ?? false,
    });
    const isDispatched = (name: string) =>
      definition.discovery && (name === discoveryNames.read || name === discoveryNames.write);
    const forbiddenAt = (name: string, args: Record<string, unknown>) =>
      forbidden.get(isDispatched(name) ? String(args["name"]) : name);
    return {
      tools,
      listings,
      isDenied,
      forbiddenName: (name, args) => forbiddenAt(name, args)?.listing.name,
      resolve(name, args) {
        const tool = forbiddenAt(name, args);
        const inner = isDispatched(name) ? args["arguments"] : args;
        return tool ? { tool, args: isObject(inner) ? inner : {} } : resolve(name, args);
      },
      resources: forCaller(resources),
      prompts: prompts.filter((it) => !roles || (!isDenied && hasAnyRole(it.roles, roles))),
    };
  }

  return (roles) => {
    const known = cache.get(roles?.join()) ?? catalog(roles);
    cache.set(roles?.join(), known);
    return known;
  };
}

function forbiddenTool<Store>(tool: Tool<Store>): Tool<Store> {
  return {
    ...tool,
    check() {
      throw new ToolError("forbidden", `Your role may not use ${tool.listing.name}.`);
    },
  };
}

function enabledTools<Store>(
  { tools, toolsets = {} }: ServerDefinition<Store>,
  options: ServerOptions,
): Tool<Store>[] {
  const chosen = options.toolsets?.flatMap((name) => {
    const known = Object.keys(toolsets);
    if (known.includes(name)) return toolsets[name] ?? [];
    throw new StartError(
      `This server has no toolset "${name}".${known.length > 0 ? ` Use ${joinList(known, "or")}.` : ""}`,
    );
  });
  return tools.filter(
    (tool) =>
      (chosen?.includes(tool) ?? true) &&
      (!options.readOnly || tool.listing.annotations.readOnlyHint),
  );
}
