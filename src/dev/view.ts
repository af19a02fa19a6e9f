import type { Client } from "@modelcontextprotocol/client";
import type { Bill } from "../cost/bill.js";
import { tokensIn } from "../cost/tokens.js";
import { listCost, listingCost } from "../cost/tool-list.js";
import { type Diagnostic, isError } from "../diagnostics/diagnostic.js";
import { frameOf } from "../diagnostics/frame.js";
import { label } from "../diagnostics/print.js";
import type { Entity, Server } from "../model/model.js";
import { isWriter, type Tool } from "../model/tools/tool.js";
import { hasOneOf } from "../runtime/access/identity.js";
import { discoveryNames } from "../runtime/discovery/names.js";
import { series } from "../runtime/text/wording.js";
import { type Declaration, listingOf } from "../runtime/tools/tool.js";
import { missingVariables } from "./environment.js";
import type { EntityView, Problem, ServerView, ToolView } from "./protocol.js";
import type { Draft } from "./render.js";

export function problemOf(diagnostic: Diagnostic): Problem {
  const { code, message, hint, at, location, related } = diagnostic;
  const places = [location, related]
    .filter((it) => it !== undefined)
    .map((it) => ({
      label: label(it, process.cwd()),
      frame: it.excerpt && frameOf(it.excerpt, false),
    }));
  return { severity: isError(diagnostic) ? "error" : "warning", code, message, hint, at, places };
}

/** What the running server offers, with what only the spec knows about each part. */
export async function viewOf(
  client: Client,
  { server, surface: whole }: Draft,
  { tokenizer, instructions, budget, results }: Bill,
  role: string | undefined,
): Promise<Omit<ServerView, "run" | "data">> {
  const surface = whole.views.get(role ?? "") ?? whole;
  const own = surface.tools.filter(
    ({ tool }) => role === undefined || hasOneOf(tool.roles, [role]),
  );
  const offers = client.getServerCapabilities() ?? {};
  const { tools: listings } = await client.listTools();
  const listed = new Set(listings.map(({ name }) => name));
  const { resources = [] } = offers.resources ? await client.listResources() : {};
  const { resourceTemplates = [] } = offers.resources ? await client.listResourceTemplates() : {};
  const { prompts = [] } = offers.prompts ? await client.listPrompts() : {};
  const tools = [
    ...(surface.listed ?? [])
      .filter(({ name }) => listed.has(name))
      .map((it) => toolView(it, undefined, server, listed)),
    ...own.map(({ declaration, tool }) => toolView(declaration, tool, server, listed)),
  ];
  const templates = resourceTemplates.map((it) => ({ ...it, uri: it.uriTemplate }));
  return {
    name: server.name,
    version: server.version,
    instructions: client.getInstructions() ?? "",
    role,
    tools,
    resources: [...templates, ...resources].map(({ name, uri, description, mimeType }) => ({
      name,
      uri,
      description,
      mimeType,
    })),
    prompts: prompts.map((it) => ({
      name: it.name,
      description: it.description,
      arguments: it.arguments ?? [],
    })),
    entities: server.entities.map((entity) => entityView(entity, server)),
    cost: {
      tokenizer,
      instructions,
      budget,
      toolList: listCost(listings),
      results: results.filter((it) => tools.some(({ name }) => name === it.tool)),
    },
  };
}

function toolView(
  declaration: Declaration,
  tool: Tool | undefined,
  server: Server,
  listed: ReadonlySet<string>,
): ToolView {
  const listing = listingOf(declaration);
  const { name, title, description, inputSchema, annotations } = listing;
  const { shown, whole } = listingCost(listing);
  const reached = tool
    ? [tool]
    : server.tools.filter(
        (it) => name === (isWriter(it) ? discoveryNames.write : discoveryNames.read),
      );
  const apis = [
    ...new Set(reached.flatMap((it) => (it.kind === "http" ? [it.operation.api] : []))),
  ];
  return {
    name,
    title,
    description,
    inputSchema,
    annotations,
    definition: JSON.stringify(listing, undefined, 2),
    isListed: listed.has(name),
    confirms: tool?.confirm ?? false,
    apis,
    obstacle: obstacleOf(tool, server),
    examples: tool?.examples.map(({ input }) => input) ?? [],
    tokens: { description: tokensIn(description), shown, whole },
  };
}

function obstacleOf(tool: Tool | undefined, { apis }: Server): string | undefined {
  const api = tool?.kind === "http" ? apis.get(tool.operation.api) : undefined;
  const missing = api ? missingVariables(api) : [];
  if (missing.length > 0)
    return `Set the environment variable${missing.length > 1 ? "s" : ""} ${series(missing, "and")}, and start mcpgen dev again.`;
  return tool?.kind === "sql" && tool.texts.sqlite === undefined
    ? "Its statement is for PostgreSQL alone, which the workbench never connects to."
    : undefined;
}

function entityView({ name, table }: Entity, { entities }: Server): EntityView {
  const fields = Object.entries(table.fields).map(
    ([field, { type, list, optional, hidden, ref }]) => ({
      name: field,
      type: `${type}${list ? "[]" : ""}${optional ? "?" : ""}`,
      isKey: table.key.includes(field),
      isHidden: hidden === true,
      ref: ref && entities.find((it) => it.table === ref.table())?.name,
    }),
  );
  return { name, fields };
}
