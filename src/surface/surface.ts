import type { Entity, Server } from "../model/model.js";
import { type ByKind, dispatch, type Tool } from "../model/tools/tool.js";
import type { ServerDefinition } from "../runtime/server/server.js";
import { nounOf } from "../runtime/store/table.js";
import { series } from "../runtime/text/wording.js";
import { type Declaration, listingOf } from "../runtime/tools/tool.js";
import type { Problems } from "../spec/problems.js";
import { describeArguments } from "./arguments.js";
import { describeCreate } from "./tools/create.js";
import { describeDelete } from "./tools/delete.js";
import { describeGet } from "./tools/get.js";
import { describeSearch } from "./tools/search.js";
import { describeUpdate } from "./tools/update.js";
import { capitalised, pluralOf, sentence, sibling, type Wording } from "./wording.js";

/** All that a client sees of a server. */
export interface Surface {
  readonly info: ServerDefinition<unknown>["info"];
  readonly instructions: string;
  readonly tools: readonly ToolSurface[];
}

export interface ToolSurface {
  readonly tool: Tool;
  readonly declaration: Declaration;
}

/** The version of the layout of `surface.json`. */
const surfaceFormat = 1;

const longestDescription = 1024;

const describers: ByKind<[readonly Tool[]], Wording> = {
  get: describeGet,
  search: describeSearch,
  create: describeCreate,
  update: describeUpdate,
  delete: describeDelete,
};

export function surfaceOf(server: Server, problems: Problems): Surface {
  const { name, version, title, description } = server;
  const byEntity = new Map<Entity, Tool[]>();
  for (const tool of server.tools)
    byEntity.set(tool.entity, [...(byEntity.get(tool.entity) ?? []), tool]);
  return {
    info: {
      name,
      version,
      ...(title !== undefined && { title }),
      ...(description !== undefined && { description }),
    },
    instructions: server.instructions ?? defaultInstructions(server, [...byEntity.keys()]),
    tools: server.tools.map((tool) => ({
      tool,
      declaration: declare(tool, byEntity.get(tool.entity) ?? [], problems),
    })),
  };
}

export function surfaceDocument({ info, instructions, tools }: Surface): object {
  return {
    format: surfaceFormat,
    server: info,
    instructions,
    tools: tools.map(({ declaration }) => listingOf(declaration)),
  };
}

function defaultInstructions({ description, tools }: Server, entities: Entity[]): string {
  const subjects = series(
    entities.length > 10
      ? [...entities.slice(0, 10).map(pluralOf), "more"]
      : entities.map(pluralOf),
    "and",
  );
  const purpose =
    description ?? (subjects === "" ? "This server has no tools" : `Tools for ${subjects}`);
  const paging = "A list with next_cursor has more: repeat the call with it as cursor.";
  return tools.some(({ kind }) => kind === "search")
    ? `${sentence(purpose)} ${paging}`
    : sentence(purpose);
}

function declare(tool: Tool, siblings: readonly Tool[], problems: Problems): Declaration {
  const {
    sentences,
    notes,
    annotations,
    output,
    key,
    help = {},
  } = dispatch(describers, tool, siblings);
  const advice = Object.entries(help).filter(([, text]) => text !== undefined);
  return {
    name: tool.name,
    ...(tool.title !== undefined && { title: tool.title }),
    description: describe(tool, sentences, siblings, problems),
    annotations,
    input: describeArguments(tool.arguments, notes),
    output,
    ...(key && help.not_found !== undefined && { key }),
    ...(advice.length > 0 && { help: Object.fromEntries(advice) }),
  };
}

/** The author's words whole, and then as many derived sentences as there is room for. */
function describe(
  tool: Tool,
  derived: Wording["sentences"],
  siblings: readonly Tool[],
  problems: Problems,
): string {
  const { deprecated, description, entity, place } = tool;
  // What a record is needs saying once, in the tool that a model reaches for first.
  const introduces =
    tool === (sibling(siblings, "search") ?? sibling(siblings, "get") ?? siblings[0]);
  const warning = deprecated && (deprecated === true ? "Deprecated" : `Deprecated: ${deprecated}`);
  const written = [
    warning,
    description,
    introduces &&
      entity.description &&
      `${capitalised(nounOf(entity.table))}: ${entity.description}`,
  ].flatMap((it) => (it ? [sentence(it)] : []));
  const excess = written.join(" ").length - longestDescription;
  if (excess > 0) {
    const at = description === undefined ? entity.place.at("description") : place.at("description");
    const message = `the description of \`${tool.name}\` is ${excess} characters past the limit of ${longestDescription}`;
    problems.report(
      "invalid-value",
      at,
      message,
      "hosts cut longer ones; advice for the whole server belongs in `instructions`",
    );
  }
  const chosen = [...written];
  const [action, ...details] = derived;
  const fits = (text: string) => [...chosen, text].join(" ").length <= longestDescription;
  // The entity's own words follow the sentence that names it.
  if (action && fits(action))
    chosen.splice(introduces && entity.description ? -1 : chosen.length, 0, action);
  for (const detail of details) if (detail && fits(detail)) chosen.push(detail);
  return chosen.join(" ") || `Works on ${pluralOf(entity)}.`;
}
