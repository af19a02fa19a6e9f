import type { Entity } from "../../model/model.js";
import type { CreateTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { uniqueGroups } from "../../runtime/values/table.js";
import { ruleSentences, transitionNotes } from "../rules.js";
import {
  allOrNothing,
  assignmentsText,
  preferredTool,
  resultClause,
  subjectOf,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { writeOutput } from "./output.js";

export function describeCreate(
  tool: CreateTool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  const { entity, set, children } = tool;
  const { table } = entity;
  const newKey = table.key.filter((name) => table.fields[name]?.auto);
  const chosen = uniqueGroups(table).filter((group) =>
    group.every((name) => !table.fields[name]?.auto),
  );
  const assignments = assignmentsText(entity, set);
  const lists = joinList(
    children.map(({ name }) => name),
    "and",
  );
  const nested = lists && ` with ${tool.many ? "their" : "its"} ${lists}`;
  const [update, finder] = [
    preferredTool(siblings, "update"),
    preferredTool(siblings, "search") ?? preferredTool(siblings, "get"),
  ];
  const remedies = [
    finder && `look it up with ${finder.name}`,
    update && `change it with ${update.name}`,
  ].filter((it) => it !== undefined);
  return {
    sentences: [
      `Adds ${subjectOf(tool)}${nested}${resultClause(tool)}.`,
      assignments !== "" && `Sets ${assignments}.`,
      ...children.map(({ name, tool: child }) => {
        const own = assignmentsText(child.entity, child.set);
        return own !== "" && `In ${name}, sets ${own}.`;
      }),
      allOrNothing(tool),
      ...ruleSentences(tool, entities, true),
      newKey.length === 0 &&
        `Fails if one with that ${joinList(table.key, "and")} exists${update ? `; ${update.name} changes it` : ""}.`,
    ],
    notes: new Map(transitionNotes(tool, { creates: true, updates: false })),
    annotations: writeAnnotations(false, false),
    output: writeOutput(tool),
    help: {
      conflict:
        chosen.length > 0 && remedies.length > 0
          ? `If that is the one you mean, ${joinList(remedies, "or")}.`
          : undefined,
    },
  };
}
