import type { CreateTool, EntityTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { nounOf, uniqueGroups } from "../../runtime/values/table.js";
import {
  assignmentsText,
  preferredTool,
  returnsText,
  type Wording,
  writeAnnotations,
} from "../wording.js";

export function describeCreate(tool: CreateTool, siblings: readonly EntityTool[]): Wording {
  const { entity, returns, set } = tool;
  const { table } = entity;
  const newKey = table.key.filter((name) => table.fields[name]?.auto);
  const chosen = uniqueGroups(table).filter((group) =>
    group.every((name) => !table.fields[name]?.auto),
  );
  const whole = newKey.length > 0 ? `it with its new ${joinList(newKey, "and")}` : "it";
  const assignments = assignmentsText(entity, set);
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
      `Adds one ${nounOf(table)} and returns ${returns ? `its ${returnsText(entity, returns)}` : whole}.`,
      assignments !== "" && `Sets ${assignments}.`,
      newKey.length === 0 &&
        `Fails if one with that ${joinList(table.key, "and")} exists${update ? `; ${update.name} changes it` : ""}.`,
    ],
    annotations: writeAnnotations(false, false),
    output: recordOf(table, returns, tool.format),
    help: {
      conflict:
        chosen.length > 0 && remedies.length > 0
          ? `If that is the one you mean, ${joinList(remedies, "or")}.`
          : undefined,
    },
  };
}
