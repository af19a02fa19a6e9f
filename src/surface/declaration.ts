import type { Entity } from "../model/model.js";
import { type ByKind, dispatch, type EntityTool, type Tool } from "../model/tools/tool.js";
import type { Declaration } from "../runtime/tools/tool.js";
import { nounOf } from "../runtime/values/table.js";
import { Problems } from "../spec/problems.js";
import { describeArguments } from "./arguments.js";
import { describeAggregate } from "./tools/aggregate.js";
import { describeCreate } from "./tools/create.js";
import { describeCustom } from "./tools/custom.js";
import { describeDelete } from "./tools/delete.js";
import { describeGet } from "./tools/get.js";
import { describeHttp } from "./tools/http.js";
import { describeSearch } from "./tools/search.js";
import { describeSql } from "./tools/sql.js";
import { describeUpdate, effectOf } from "./tools/update.js";
import { capitalised, sentence, sibling, type Wording } from "./wording.js";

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

export function declare(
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

/** What one record is, or nothing. */
export function introductionOf({ table, description }: Entity): string {
  return description ? sentence(`${capitalised(nounOf(table))}: ${description}`) : "";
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
  const about = introduces && entity?.description ? [introductionOf(entity)] : [];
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
