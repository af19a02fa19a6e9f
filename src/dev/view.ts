import type { Client } from "@modelcontextprotocol/client";
import type { CostReport } from "../cost/report.js";
import { countTextTokens } from "../cost/tokens.js";
import { listCost, listingCost } from "../cost/tool-list.js";
import { type Diagnostic, isError } from "../diagnostics/diagnostic.js";
import { codeFrame } from "../diagnostics/frame.js";
import { formatLocation } from "../diagnostics/print.js";
import { allEngines, embeddedEngine } from "../engines/index.js";
import { titlesOf } from "../engines/keys.js";
import { claimNameOf } from "../model/access.js";
import type { Entity, Server } from "../model/model.js";
import { isWriter, traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { claimsUsedBy } from "../model/tools/usage.js";
import { claimAt } from "../runtime/access/identity.js";
import { discoveryNames } from "../runtime/discovery/names.js";
import { joinList } from "../runtime/text/wording.js";
import { type Declaration, listingOf } from "../runtime/tools/tool.js";
import { type Caller, toolsOf } from "./caller.js";
import { missingVariables } from "./environment.js";
import type { EntityView, Problem, ResourceView, ServerView, ToolView } from "./protocol.js";
import type { Draft } from "./render.js";
import { tableViews } from "./tables.js";

export function problemOf(diagnostic: Diagnostic): Problem {
  const { code, message, hint, at, location, related } = diagnostic;
  const places = [location, related]
    .filter((it) => it !== undefined)
    .map((it) => ({
      label: formatLocation(it, process.cwd()),
      frame: it.excerpt && codeFrame(it.excerpt, false),
    }));
  return { severity: isError(diagnostic) ? "error" : "warning", code, message, hint, at, places };
}

/** Describes what the running server offers, and adds the details that only the spec has. */
export async function viewOf(
  client: Client,
  { server, surface: whole }: Draft,
  { tokenizer, instructions, budget, results }: CostReport,
  caller: Caller,
): Promise<Omit<ServerView, "run" | "data" | "isFromFiles">> {
  const { roles, claims } = caller;
  const offers = client.getServerCapabilities() ?? {};
  const { tools: listings } = await client.listTools();
  const listed = new Map(listings.map((it) => [it.name, it]));
  const ofRoles = toolsOf(caller, whole);
  // Several roles together may have a tool that none has alone.
  const own = whole.listed
    ? ofRoles
    : whole.tools
        .filter(({ tool }) => listed.has(tool.name))
        .map((it) => ofRoles.find(({ tool }) => tool.name === it.tool.name) ?? it);
  const { resources = [] } = offers.resources ? await client.listResources() : {};
  const { resourceTemplates = [] } = offers.resources ? await client.listResourceTemplates() : {};
  const { prompts = [] } = offers.prompts ? await client.listPrompts() : {};
  const tools = [
    ...((whole.views.get(roles[0] ?? "") ?? whole).listed ?? [])
      .filter(({ name }) => listed.has(name) && !whole.tools.some((it) => it.tool.name === name))
      .map((it) => toolView(it, undefined, server, listed, roles)),
    ...own.map(({ declaration, tool }) => toolView(declaration, tool, server, listed, roles)),
  ];
  const templates = resourceTemplates.map((it) => ({ ...it, uri: it.uriTemplate }));
  return {
    name: server.name,
    version: server.version,
    instructions: client.getInstructions() ?? "",
    role: roles.length > 0 ? roles.join(", ") : undefined,
    claims: Object.entries(claims).flatMap(([name, value]) =>
      [value].flat().map((it) => `${name}=${String(it)}`),
    ),
    missingClaims: claimsRead(
      server,
      roles,
      own.map(({ tool }) => tool),
    ).filter((name) => claimAt(claims, name) === undefined),
    tools,
    resources: [...templates, ...resources].map(({ name, uri, description, mimeType }) => ({
      name,
      uri,
      description,
      mimeType,
      source: sourceOf(name, server),
    })),
    prompts: prompts.map((it) => ({
      name: it.name,
      description: it.description,
      arguments: it.arguments ?? [],
    })),
    entities: server.entities.flatMap((entity) => entityView(entity, server, roles) ?? []),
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
  listed: ReadonlyMap<string, object>,
  roles: readonly string[],
): ToolView {
  // The server merges what several roles see, so its own listing takes precedence.
  const listing = { ...listingOf(declaration), ...listed.get(declaration.name) };
  const { name, title, description, inputSchema, annotations } = listing;
  const { shown, whole } = listingCost(listing);
  const targets = tool
    ? [tool]
    : server.tools.filter(
        (it) => name === (isWriter(it) ? discoveryNames.write : discoveryNames.read),
      );
  const apis = [...new Set(targets.flatMap((it) => traitsOf(it).api ?? []))];
  return {
    name,
    title,
    description,
    inputSchema,
    annotations,
    definition: JSON.stringify(listing, undefined, 2),
    isListed: listed.has(name),
    isDispatcher: tool === undefined,
    tables: tableViews(server, name, roles),
    confirms: tool?.confirm ?? false,
    apis,
    obstacle: tool && obstacleOf(tool, server),
    examples: tool?.examples.map(({ input }) => input) ?? [],
    tokens: { description: countTextTokens(description), shown, whole },
  };
}

function obstacleOf(tool: Tool, { apis }: Server): string | undefined {
  const { api: apiName, rawSql } = traitsOf(tool);
  const api = apiName === undefined ? undefined : apis.get(apiName);
  const missing = api ? missingVariables(api) : [];
  if (missing.length > 0)
    return `Set the environment variable${missing.length > 1 ? "s" : ""} ${joinList(missing, "and")}, and start mcpgen dev again.`;
  if (!rawSql || rawSql[embeddedEngine.name] !== undefined) return undefined;
  const engines = allEngines.filter(({ name }) => rawSql[name] !== undefined);
  return `Its statement is for ${titlesOf(engines)} alone, which the workbench never connects to.`;
}

function sourceOf(name: string, { resources }: Server): ResourceView["source"] {
  const entity = resources.find((it) => it.name === name)?.entity;
  return entity ? (entity.data ? "data file" : "records") : "text";
}

function claimsRead({ entities }: Server, roles: readonly string[], tools: Tool[]): string[] {
  const inRules = entities
    .flatMap(({ table }) => roles.flatMap((role) => table.access?.[role]?.where ?? []))
    .flatMap(([, , operand]) => claimNameOf(operand) ?? []);
  const written = tools.flatMap(claimsUsedBy);
  return [...new Set([...inRules, ...written])];
}

/**
 * Returns undefined if none of the roles can access the entity. A field that is hidden from all of
 * them is left out.
 */
function entityView(
  { name, table }: Entity,
  { entities }: Server,
  roles: readonly string[],
): EntityView | undefined {
  const grants = table.access && roles.flatMap((role) => table.access?.[role] ?? []);
  if (grants?.length === 0) return undefined;
  const fields = Object.entries(table.fields)
    .filter(([field]) => !grants?.every(({ hide }) => hide?.includes(field)))
    .map(([field, { type, list, optional, hidden, ref }]) => ({
      name: field,
      type: `${type}${list ? "[]" : ""}${optional ? "?" : ""}`,
      isKey: table.key.includes(field),
      isHidden: hidden === true,
      ref: ref && entities.find((it) => it.table === ref.table())?.name,
    }));
  return { name, fields };
}
