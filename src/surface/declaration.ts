import type { Entity } from "../model/model.js";
import type { EntityTool, Tool } from "../model/tools/tool.js";
import type { Declaration } from "../runtime/tools/tool.js";
import { nounOf } from "../runtime/values/table.js";
import { Problems } from "../spec/problems.js";
import { describeArguments } from "./arguments.js";
import { wordingOf } from "./tools/kinds.js";
import { capitalised, asSentence, preferredTool, type Wording } from "./wording.js";

const maxDescriptionLength = 1024;

export function declareTool(
  tool: Tool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
  problems: Problems,
): Declaration {
  const {
    sentences,
    needsDescription,
    notes,
    annotations,
    output,
    key,
    changedBy,
    help = {},
  } = wordingOf(tool, siblings, entities);
  if (needsDescription && tool.description === undefined) {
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
    ...(tool.many !== undefined && { many: tool.many }),
    ...(tool.isIdempotent && { isIdempotent: true }),
    input: describeArguments(tool.arguments, notes),
    output,
    ...(key && help.not_found !== undefined && tool.many === undefined && { key }),
    ...(changedBy && tool.many === undefined && { changedBy }),
    ...(advice.length > 0 && { help: Object.fromEntries(advice) }),
  };
}

/** Returns the sentence that says what one record is, or an empty string. */
export function introductionOf({ table, description }: Entity): string {
  return description ? asSentence(`${capitalised(nounOf(table))}: ${description}`) : "";
}

/** Joins the author's full description with as many derived sentences as fit. */
function describe(
  tool: Tool,
  derived: Wording["sentences"],
  siblings: readonly EntityTool[],
  problems: Problems,
): string {
  const { name, deprecated, description, entity, place } = tool;
  // The entity is introduced only once, in the tool that a model is likely to use first.
  const introduces =
    tool === (preferredTool(siblings, "search") ?? preferredTool(siblings, "get") ?? siblings[0]);
  const about = introduces && entity?.description ? [introductionOf(entity)] : [];
  const warning = deprecated && (deprecated === true ? "Deprecated" : `Deprecated: ${deprecated}`);
  const lead = [warning, description].flatMap((it) => (it ? [asSentence(it)] : []));
  const textWith = (more: string[]) =>
    [...lead, ...more.slice(0, 1), ...about, ...more.slice(1)].join(" ");
  const excess = textWith([]).length - maxDescriptionLength;
  if (excess > 0) {
    const at = (description === undefined && entity ? entity.place : place).at("description");
    const message = `the description of \`${name}\` is ${excess} characters over the limit of ${maxDescriptionLength}`;
    problems.report(
      "invalid-value",
      at,
      message,
      "hosts cut longer ones; advice for the whole server belongs in `instructions`",
    );
  }
  const chosen: string[] = [];
  for (const text of derived)
    if (text && textWith([...chosen, text]).length <= maxDescriptionLength) chosen.push(text);
  return textWith(chosen) || asSentence(capitalised(name.replaceAll("_", " ")));
}
