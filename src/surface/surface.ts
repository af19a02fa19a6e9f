import type { Entity, Server, View } from "../model/model.js";
import { type ByKind, dispatch, type EntityTool, type Tool } from "../model/tools/tool.js";
import { hasOneOf } from "../runtime/access/identity.js";
import { dispatcherDeclaration, finderDeclaration } from "../runtime/discovery/declarations.js";
import type { ServerDefinition } from "../runtime/server/definition.js";
import { nounOf } from "../runtime/store/table.js";
import { series } from "../runtime/text/wording.js";
import type { Declaration } from "../runtime/tools/tool.js";
import { Problems } from "../spec/problems.js";
import { describeArguments } from "./arguments.js";
import {
  type PromptSurface,
  promptSurface,
  type ResourceSurface,
  resourceSurface,
} from "./resources.js";
import { describeAggregate } from "./tools/aggregate.js";
import { describeCreate } from "./tools/create.js";
import { describeCustom } from "./tools/custom.js";
import { describeDelete } from "./tools/delete.js";
import { describeGet } from "./tools/get.js";
import { describeHttp } from "./tools/http.js";
import { describeSearch } from "./tools/search.js";
import { describeSql } from "./tools/sql.js";
import { describeUpdate, effectOf } from "./tools/update.js";
import { capitalised, pluralOf, sentence, sibling, type Wording } from "./wording.js";

/** All that a client sees of a server. */
export interface Surface {
  readonly info: ServerDefinition<unknown>["info"];
  readonly instructions: string;
  readonly tools: readonly ToolSurface[];
  /** What `tools/list` holds instead, with on-demand discovery. */
  readonly listed: readonly Declaration[] | undefined;
  readonly resources: readonly ResourceSurface[];
  readonly prompts: readonly PromptSurface[];
  /** By role, what it gets, before any `roles` of its own narrows a tool, a resource or a prompt. */
  readonly views: ReadonlyMap<string, Surface>;
}

export interface ToolSurface {
  readonly tool: Tool;
  readonly declaration: Declaration;
}

/** No toolset of a spec can have this name. */
const roleSet = "";

const longestDescription = 1024;

const describers: ByKind<[siblings: readonly EntityTool[], entities: readonly Entity[]], Wording> =
  {
    get: describeGet,
    search: describeSearch,
    create: describeCreate,
    update: describeUpdate,
    delete: describeDelete,
    aggregate: describeAggregate,
    sql: describeSql,
    http: describeHttp,
    custom: describeCustom,
  };

export function surfaceOf(server: Server, problems: Problems): Surface {
  const { name, version, title, description } = server;
  const byEntity = new Map<Entity | undefined, EntityTool[]>();
  for (const tool of server.tools)
    if (tool.entity) byEntity.set(tool.entity, [...(byEntity.get(tool.entity) ?? []), tool]);
  // A tool points only to those that are offered wherever it is.
  const offeredWith = (tool: Tool, entity: Entity | undefined) =>
    (byEntity.get(entity) ?? []).filter((other) =>
      [...server.toolsets.values()].every((set) => !set.includes(tool) || set.includes(other)),
    );
  const findersFor = (tool: Tool) => {
    const finders = tool.arguments.flatMap(({ name: argument, field: { ref } }) => {
      const search =
        ref &&
        sibling(
          offeredWith(
            tool,
            server.entities.find((it) => it.table === ref.table()),
          ),
          "search",
        );
      return search ? [[argument, search.name]] : [];
    });
    return finders.length > 0 && { foundBy: Object.fromEntries(finders) };
  };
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
        // All roles get the same instructions, so those name no entity that one of them lacks.
        server.entities.filter((it) => byEntity.has(it) && !it.table.access),
      ),
    tools: server.tools.map((tool) => ({
      tool,
      declaration: {
        ...declare(tool, offeredWith(tool, tool.entity), server.entities, problems),
        ...findersFor(tool),
      },
    })),
    listed:
      server.discovery === "list"
        ? undefined
        : [
            finderDeclaration([...server.toolsets.keys()].filter((it) => it !== roleSet)),
            ...[false, true].map(dispatcherDeclaration),
          ],
    resources: server.resources.map((resource) => resourceSurface(resource, server)),
    prompts: server.prompts.map(promptSurface),
    views: new Map(
      [...server.views].map(([role, view]) => [
        role,
        surfaceOf(serverAs(role, view, server), new Problems()),
      ]),
    ),
  };
}

function serverAs(role: string, view: View, server: Server): Server {
  const named = (tools: readonly Tool[]) =>
    view.tools.filter(({ name }) => tools.some((it) => it.name === name));
  const toolsets = [...server.toolsets].map(([name, tools]) => [name, named(tools)] as const);
  // As a set of its own, so that no description points to a tool which the role lacks.
  const own = view.tools.filter(({ roles }) => hasOneOf(roles, [role]));
  const topics = toolsets.filter(([, tools]) => tools.some((it) => own.includes(it)));
  return { ...server, ...view, toolsets: new Map([...topics, [roleSet, own]]), views: new Map() };
}

function defaultInstructions({ name, description, tools }: Server, entities: Entity[]): string {
  const subjects = series(
    entities.length > 10
      ? [...entities.slice(0, 10).map(pluralOf), "more"]
      : entities.map(pluralOf),
    "and",
  );
  const purpose = description ?? (subjects === "" ? `The ${name} server` : `Tools for ${subjects}`);
  const paging = "A list with next_cursor has more: repeat the call with it as cursor.";
  return tools.some(({ kind }) => kind === "search")
    ? `${sentence(purpose)} ${paging}`
    : sentence(purpose);
}

function declare(
  tool: Tool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
  problems: Problems,
): Declaration {
  const {
    sentences,
    notes,
    annotations,
    output,
    key,
    changedBy,
    help = {},
  } = dispatch(describers, tool, siblings, entities);
  if (
    tool.description === undefined &&
    (!tool.entity || (tool.kind === "update" && effectOf(tool) === undefined))
  ) {
    problems.report(
      "needs-description",
      tool.place.key,
      `nothing that a model can see says what \`${tool.name}\` does`,
      "give it a `description`",
    );
  }
  const advice = Object.entries(help).filter(([, text]) => text !== undefined);
  return {
    name: tool.name,
    ...(tool.title !== undefined && { title: tool.title }),
    description: describe(
      tool,
      [...sentences, tool.confirm && "Asks the person to confirm first."],
      siblings,
      problems,
    ),
    annotations,
    input: describeArguments(tool.arguments, notes),
    output,
    ...(key && help.not_found !== undefined && { key }),
    ...(changedBy && { changedBy }),
    ...(advice.length > 0 && { help: Object.fromEntries(advice) }),
  };
}

/** The author's words whole, and then as many derived sentences as there is room for. */
function describe(
  tool: Tool,
  derived: Wording["sentences"],
  siblings: readonly EntityTool[],
  problems: Problems,
): string {
  const { name, deprecated, description, entity, place } = tool;
  // What a record is needs saying once, in the tool that a model reaches for first.
  const introduces =
    tool === (sibling(siblings, "search") ?? sibling(siblings, "get") ?? siblings[0]);
  const about =
    introduces && entity?.description
      ? [sentence(`${capitalised(nounOf(entity.table))}: ${entity.description}`)]
      : [];
  const warning = deprecated && (deprecated === true ? "Deprecated" : `Deprecated: ${deprecated}`);
  const lead = [warning, description].flatMap((it) => (it ? [sentence(it)] : []));
  const textWith = (more: string[]) =>
    [...lead, ...more.slice(0, 1), ...about, ...more.slice(1)].join(" ");
  const excess = textWith([]).length - longestDescription;
  if (excess > 0) {
    const at = (description === undefined && entity ? entity.place : place).at("description");
    const message = `the description of \`${name}\` is ${excess} characters past the limit of ${longestDescription}`;
    problems.report(
      "invalid-value",
      at,
      message,
      "hosts cut longer ones; advice for the whole server belongs in `instructions`",
    );
  }
  const chosen: string[] = [];
  for (const text of derived)
    if (text && textWith([...chosen, text]).length <= longestDescription) chosen.push(text);
  return textWith(chosen) || sentence(capitalised(name.replaceAll("_", " ")));
}
