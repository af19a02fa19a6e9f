import type { Server } from "../model/model.js";
import { isList, isWriter } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import type { Identity } from "../runtime/access/identity.js";
import { listingOf } from "../runtime/tools/tool.js";
import { isValues, type Values } from "../runtime/values/json.js";
import type { Surface } from "../surface/surface.js";
import type { Measurement } from "./measurement.js";
import { sampledResult } from "./sampled.js";
import {
  costliestParts,
  omit,
  type Saving,
  tokenizer,
  countTextTokens,
  countJsonTokens,
} from "./tokens.js";
import { type ListCost, listCost, listingCost } from "./tool-list.js";

/** What a server costs in tokens, as plain data. */
export interface CostReport {
  readonly server: string;
  readonly tokenizer: string;
  readonly budget: Server["budget"];
  readonly discovery: Server["discovery"];
  readonly instructions: number;
  /** The cost of `tools/list`, which with on-demand discovery has its three tools and the `listed` ones. */
  readonly toolList: ListCost;
  readonly tools: readonly ToolCost[];
  /** The cost of each toolset's tool list. */
  readonly toolsets: readonly (ListCost & { readonly name: string })[];
  readonly results: readonly ResultCost[];
  /** The read tools whose result has no declared shape. */
  readonly unmeasured: readonly string[];
}

export interface ToolCost extends ListCost {
  readonly name: string;
  readonly arguments: readonly Saving[];
}

export interface ResultCost {
  readonly tool: string;
  readonly tokens: number;
  readonly source: "data" | "samples";
  /** The arguments of the call, if it ran on data. */
  readonly input?: Values;
  /** Absent if the result is a single record. */
  readonly rows?: number;
  readonly fields: readonly Saving[];
}

/**
 * Counts a server's tokens without opening the user's database, calling an API or running a
 * handler.
 */
export async function costReportOf(server: Server, surface: Surface): Promise<CostReport> {
  const listings = new Map(surface.tools.map((it) => [it.tool, listingOf(it.declaration)]));
  return {
    server: server.name,
    tokenizer,
    budget: server.budget,
    discovery: server.discovery,
    instructions: countTextTokens(surface.instructions),
    toolList: listCost(surface.listed?.map(listingOf) ?? [...listings.values()]),
    tools: [...listings.values()].map((it) => ({ name: it.name, ...listingCost(it) })),
    toolsets: [...server.toolsets].map(([name, tools]) => ({
      name,
      ...listCost(tools.flatMap((tool) => listings.get(tool) ?? [])),
    })),
    ...(await resultCosts(server, server.tools)),
  };
}

/**
 * Measures a default result of each read tool, on all records or on those that `caller` can see.
 */
export async function resultCosts(
  server: Server,
  tools: readonly Tool[],
  caller?: Identity,
): Promise<Pick<CostReport, "results" | "unmeasured">> {
  const reads = tools.filter((tool) => !isWriter(tool));
  const measured = server.entities.some(({ data }) => data)
    ? await (await import("./measured.js")).measuredResults(server, reads, caller)
    : new Map<Tool, Measurement>();
  const results = reads.map((tool) => resultCost(tool, server, measured.get(tool)));
  return {
    results: results.filter((it) => it !== undefined),
    unmeasured: reads.filter((_, index) => !results[index]).map(({ name }) => name),
  };
}

function resultCost(tool: Tool, server: Server, measured?: Measurement): ResultCost | undefined {
  const result = measured?.result ?? sampledResult(tool, server);
  return (
    result && {
      tool: tool.name,
      tokens: countJsonTokens(result),
      ...(measured ? { source: "data", input: measured.input } : { source: "samples" }),
      ...(isList(tool)
        ? listParts(result)
        : { fields: costliestParts(result, Object.entries(result), (name) => omit(result, name)) }),
    }
  );
}

function listParts(result: Values): { rows: number; fields: Saving[] } {
  const [columns = [], rows = [], items = []] = ["columns", "rows", "items"].map((key) => {
    const value = result[key];
    return Array.isArray(value) ? value : [];
  });
  if ("items" in result) {
    const records = items.filter(isValues);
    const names = [...new Set(records.flatMap((it) => Object.keys(it)))];
    const parts = names.map((name) => [name, records.map((it) => ({ [name]: it[name] }))] as const);
    const without = (name: string) => ({
      ...result,
      items: records.map((it) => omit(it, name)),
    });
    return { rows: records.length, fields: costliestParts(result, parts, without) };
  }
  const cells = rows.filter((row) => Array.isArray(row));
  const names = columns.filter((it) => typeof it === "string");
  const parts = names.map((name, at) => [name, cells.map((row) => row[at])] as const);
  const without = (name: string) => {
    const isKept = (_: unknown, at: number) => names[at] !== name;
    return {
      ...result,
      columns: names.filter(isKept),
      rows: cells.map((row) => row.filter(isKept)),
    };
  };
  return { rows: cells.length, fields: costliestParts(result, parts, without) };
}
