import type { Server } from "../model/model.js";
import { fieldOf, readableFields } from "../model/paths.js";
import type { Prompt } from "../model/prompts.js";
import type { EntityResource, Resource } from "../model/resources.js";
import type { EntityTool } from "../model/tools/tool.js";
import type { PromptDeclaration } from "../runtime/resources/prompt.js";
import type { ResourceDeclaration } from "../runtime/resources/resource.js";
import { joinList } from "../runtime/text/wording.js";
import type { PagedBy } from "../runtime/tools/child-list.js";
import { isOnlyNonNegative } from "../runtime/tools/input.js";
import { nounOf } from "../runtime/values/table.js";
import { describeArguments } from "./arguments.js";
import { pagedByOf } from "./paged-by.js";
import { legendOf, pluralOf, asSentence, preferredTool } from "./wording.js";

export interface ResourceSurface {
  readonly resource: Resource;
  readonly declaration: ResourceDeclaration;
  /** The tool that finds the entity's records. */
  readonly search: string | undefined;
  readonly pagedBy?: PagedBy;
}

export interface PromptSurface {
  readonly prompt: Prompt;
  readonly declaration: PromptDeclaration;
}

export function shownPaths({ entity, key, returns }: EntityResource): readonly string[] {
  const fields = readableFields(entity.table);
  return (
    returns ?? (key ? Object.keys(fields).filter((name) => !fields[name]?.hidden) : entity.summary)
  );
}

export function resourceSurface(resource: Resource, { tools, toolsets }: Server): ResourceSurface {
  const { name, uri, title, mimeType } = resource;
  const description = resource.entity ? describe(resource) : resource.description;
  const alwaysOffered = tools.filter((tool) =>
    [...toolsets.values()].every((set) => set.includes(tool)),
  );
  const siblings = alwaysOffered.filter(
    (tool): tool is EntityTool => tool.entity !== undefined && tool.entity === resource.entity,
  );
  return {
    resource,
    declaration: {
      name,
      uri,
      ...(title !== undefined && { title }),
      ...(description !== undefined && { description }),
      mimeType,
    },
    search: preferredTool(siblings, "search")?.name,
    ...(resource.entity && pagedByOf(resource.entity, shownPaths(resource), () => alwaysOffered)),
  };
}

function describe(resource: EntityResource): string {
  const { entity, key, variables, description } = resource;
  const pathsWhere = (isOptional: boolean) =>
    variables
      .filter(({ field }) => isOptional === (field.optional === true))
      .map(({ path }) => path);
  const [required, optional] = [pathsWhere(false), pathsWhere(true)];
  const matching = required.length > 0 ? ` with this ${joinList(required, "and")}` : "";
  const filtered =
    optional.length > 0 ? `, optionally filtered by ${joinList(optional, "and")}` : "";
  const derived = key
    ? `One ${nounOf(entity.table)}.`
    : `The first ${pluralOf(entity)}${matching}${filtered}.`;
  const formats = Object.entries(describeArguments(variables)).flatMap(([name, it]) =>
    it.type !== "string" && it.description ? [`{${name}}: ${it.description}.`] : [],
  );
  const shown = Object.fromEntries(
    shownPaths(resource).map((path) => [path, fieldOf(entity.table, path)]),
  );
  return [
    asSentence(description ?? (key && entity.description) ?? derived),
    ...formats,
    legendOf(shown),
  ]
    .filter(Boolean)
    .join(" ");
}

export function promptSurface(prompt: Prompt): PromptSurface {
  const { name, title, description } = prompt;
  // A prompt's arguments have no schema, so their descriptions state their choices and types.
  const notes = prompt.arguments.map(({ name: argument, field }) => {
    const { values, list, type } = field;
    const kind = values
      ? joinList([...values], "or")
      : { integer: "whole number", number: "number", boolean: "true or false" }[String(type)];
    const form = list ? `JSON list${kind ? ` of ${kind}` : ""}` : kind;
    return [argument, isOnlyNonNegative(field) ? `${form}; at least 0` : form] as const;
  });
  const fields = describeArguments(prompt.arguments, new Map(notes));
  return {
    prompt,
    declaration: {
      name,
      ...(title !== undefined && { title }),
      ...(description !== undefined && { description }),
      arguments: fields,
    },
  };
}
