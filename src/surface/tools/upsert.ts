import type { Entity } from "../../model/model.js";
import type { EntityTool, UpsertTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { upsertedRecord, upsertedRecords } from "../../runtime/tools/records.js";
import { isRequired } from "../../runtime/values/field.js";
import { ruleSentences, transitionNotes } from "../rules.js";
import {
  allOrNothing,
  assignmentsText,
  notFoundHelp,
  resultClause,
  subjectOf,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { isRepeatable, replacedLists } from "./update.js";

export function describeUpsert(
  tool: UpsertTool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  const { entity, returns, key, inputFields, set, many, format } = tool;
  const { table } = entity;
  const by = joinList(
    key.map(({ name }) => name),
    "and",
  );
  const isGenerated = key.some(({ field }) => field.optional);
  const needed = inputFields
    .filter(
      ({ path, field }) => field.optional && table.fields[path] && isRequired(table.fields[path]),
    )
    .map(({ name }) => name);
  const assignments = assignmentsText(entity, set);
  const options = { format, ...(returns && { returns }) };
  return {
    sentences: [
      many
        ? `Adds or changes ${subjectOf(tool)}, by ${by}${resultClause(tool)}. Only given fields change.`
        : `Adds ${subjectOf(tool)}, or changes the given fields of the one with that ${by}${resultClause(tool)}.`,
      isGenerated && `Leave out ${by} to add one.`,
      needed.length > 0 && `A new one needs ${joinList(needed, "and")}.`,
      assignments !== "" && `Sets ${assignments}.`,
      allOrNothing(tool),
      ...ruleSentences(tool, entities, true),
    ],
    notes: new Map([
      ...replacedLists(inputFields),
      ["clear", "Fields to empty"],
      ...transitionNotes(tool, { creates: true, updates: true }),
    ]),
    annotations: writeAnnotations(true, !isGenerated && isRepeatable(tool)),
    output: (many ? upsertedRecords : upsertedRecord)(table, options),
    key: key.map(({ name }) => name),
    help: { not_found: isGenerated ? notFoundHelp(siblings) : undefined },
  };
}
