import type { Action } from "../../runtime/values/grant.js";
import type { EntityKind, ToolKind } from "../../spec/tool-schema.js";
import { aggregateKind } from "./aggregate.js";
import { createKind } from "./create.js";
import { customKind } from "./custom.js";
import { deleteKind } from "./delete.js";
import { getKind } from "./get.js";
import { httpKind } from "./http.js";
import { searchKind } from "./search.js";
import { sqlKind } from "./sql.js";
import type { EntityTool, Tool, Tools } from "./tool.js";
import type { EntityKindDefinition, StandaloneKindDefinition, Traits } from "./traits.js";
import { updateKind } from "./update.js";

export const kinds: {
  readonly [Kind in ToolKind]: Kind extends EntityKind
    ? EntityKindDefinition<Tools[Kind]>
    : StandaloneKindDefinition<Tools[Kind]>;
} = {
  get: getKind,
  search: searchKind,
  create: createKind,
  update: updateKind,
  delete: deleteKind,
  aggregate: aggregateKind,
  sql: sqlKind,
  http: httpKind,
  custom: customKind,
};

export function traitsOf<Kind extends ToolKind>(
  tool: Tools[Kind] & { readonly kind: Kind },
): Traits {
  // TypeScript pairs an entry with its own type of tool only in a table without a conditional type.
  const table: { readonly [K in ToolKind]: { readonly traits: (tool: Tools[K]) => Traits } } =
    kinds;
  return table[tool.kind].traits(tool);
}

/**
 * Selects tools for a feature that belongs to one kind. To ask what a tool does, use its traits.
 */
export function toolsOfKind<Kind extends ToolKind>(
  tools: readonly Tool[],
  kind: Kind,
): Extract<Tool, { kind: Kind }>[] {
  return tools.filter((tool): tool is Extract<Tool, { kind: Kind }> => tool.kind === kind);
}

export function actionOf({ kind }: EntityTool): Action {
  return kinds[kind].action;
}

export function isList(tool: Tool): boolean {
  return traitsOf(tool).listFormat !== undefined;
}

export function isWriter(tool: Tool): boolean {
  return traitsOf(tool).writes;
}
