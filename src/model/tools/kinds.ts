import type { Action } from "../../runtime/values/grant.js";
import type { DeclaredKind, EntityKind, ToolKind } from "../../spec/tool-schema.js";
import type { Entity } from "../model.js";
import { aggregateKind } from "./aggregate.js";
import { createKind } from "./create.js";
import { customKind } from "./custom.js";
import { deleteKind } from "./delete.js";
import { describeKind } from "./describe.js";
import { exploreKind } from "./explore.js";
import { getKind } from "./get.js";
import { httpKind } from "./http.js";
import { reportKind } from "./report.js";
import { restoreKind } from "./restore.js";
import { searchKind } from "./search.js";
import { sqlKind } from "./sql.js";
import type { EntityTool, StandaloneTool, Tool, Tools } from "./tool.js";
import type {
  AddedKindDefinition,
  EntityKindDefinition,
  StandaloneKindDefinition,
  Traits,
} from "./traits.js";
import { updateKind } from "./update.js";
import { upsertKind } from "./upsert.js";

export const kinds: {
  readonly [Kind in ToolKind]: Kind extends EntityKind
    ? EntityKindDefinition<Tools[Kind]>
    : Kind extends DeclaredKind
      ? StandaloneKindDefinition<Tools[Kind]>
      : AddedKindDefinition<Tools[Kind]>;
} = {
  get: getKind,
  search: searchKind,
  create: createKind,
  update: updateKind,
  upsert: upsertKind,
  delete: deleteKind,
  restore: restoreKind,
  aggregate: aggregateKind,
  explore: exploreKind,
  describe: describeKind,
  report: reportKind,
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

/** Returns a tool as it is for a role that can read these entities, if that role gets it. */
export function forReader<Kind extends StandaloneTool["kind"]>(
  tool: Tools[Kind] & { readonly kind: Kind },
  readable: readonly Entity[],
): Tools[Kind] | undefined {
  const table: { readonly [K in StandaloneTool["kind"]]: AddedKindDefinition<Tools[K]> } = kinds;
  return table[tool.kind].forReader(tool, readable);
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

/** Returns what a call may do to the tool's entity. */
export function actionsOf({ kind }: EntityTool): readonly Action[] {
  return kinds[kind].actions;
}

export function isList(tool: Tool): boolean {
  return traitsOf(tool).listFormat !== undefined;
}

export function isWriter(tool: Tool): boolean {
  return traitsOf(tool).writes;
}
