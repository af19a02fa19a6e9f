import { hasOneOf } from "../access/identity.js";
import { StartError, ToolError } from "../common/errors.js";
import { discoveryNames } from "../discovery/names.js";
import type { Prompt } from "../resources/prompt.js";
import type { Resource } from "../resources/resource.js";
import { series } from "../text/wording.js";
import { fullList, type Menu } from "../tools/menu.js";
import type { Tool } from "../tools/tool.js";
import { isObject } from "../values/json.js";
import type { Table } from "../values/table.js";
import type { ServerDefinition, ServerOptions } from "./definition.js";

/** All that is offered to callers with some roles. */
export interface RoleCatalog<Store> extends Menu<Store> {
  /** By name. */
  readonly tools: ReadonlyMap<string, Tool<Store>>;
  readonly resources: readonly Resource<Store>[];
  readonly prompts: readonly Prompt<Store>[];
}

/** Returns a function that gives the catalog of some roles, and builds each once. Without roles, it has everything. */
export function catalogs<Store>(
  definition: ServerDefinition<Store>,
  options: ServerOptions,
  tables: readonly Table[] | undefined,
): (roles: readonly string[] | undefined) => RoleCatalog<Store> {
  const { toolsets = {}, resources = [], prompts = [], discovery = fullList } = definition;
  const started = startedTools(definition, options);
  const made = new Map<string | undefined, RoleCatalog<Store>>();
  const needsRole = tables?.some(({ access }) => access) ?? true;

  function catalog(roles: readonly string[] | undefined): RoleCatalog<Store> {
    const isShutOut = needsRole && roles?.length === 0;
    const own = <Item extends { forRoles: (roles: readonly string[]) => Item | undefined }>(
      items: readonly Item[],
    ) => (roles ? items.flatMap((it) => (!isShutOut && it.forRoles(roles)) || []) : items);
    const tools = new Map(own(started).map((tool) => [tool.listing.name, tool]));
    const withheld = new Map(
      started
        .filter(({ listing }) => !tools.has(listing.name))
        .map((tool) => [tool.listing.name, refusing(tool)]),
    );
    const { listings, resolve } = discovery({
      tools,
      toolsets,
      isReadOnly: options.readOnly ?? false,
    });
    return {
      tools,
      listings,
      resolve(name, args) {
        const isDispatched =
          definition.discovery && (name === discoveryNames.read || name === discoveryNames.write);
        const tool = withheld.get(isDispatched ? String(args["name"]) : name);
        const inner = isDispatched ? args["arguments"] : args;
        return tool ? { tool, args: isObject(inner) ? inner : {} } : resolve(name, args);
      },
      resources: own(resources),
      prompts: prompts.filter((it) => !roles || (!isShutOut && hasOneOf(it.roles, roles))),
    };
  }

  return (roles) => {
    const known = made.get(roles?.join()) ?? catalog(roles);
    made.set(roles?.join(), known);
    return known;
  };
}

function refusing<Store>(tool: Tool<Store>): Tool<Store> {
  return {
    ...tool,
    check() {
      throw new ToolError("forbidden", `Your role may not use ${tool.listing.name}.`);
    },
  };
}

function startedTools<Store>(
  { tools, toolsets = {} }: ServerDefinition<Store>,
  options: ServerOptions,
): Tool<Store>[] {
  const chosen = options.toolsets?.flatMap((name) => {
    const known = Object.keys(toolsets);
    if (known.includes(name)) return toolsets[name] ?? [];
    throw new StartError(
      `This server has no toolset "${name}".${known.length > 0 ? ` Use ${series(known, "or")}.` : ""}`,
    );
  });
  return tools.filter(
    (tool) =>
      (chosen?.includes(tool) ?? true) &&
      (!options.readOnly || tool.listing.annotations.readOnlyHint),
  );
}
