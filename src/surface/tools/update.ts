import type { Entity } from "../../model/model.js";
import { toolsOfKind } from "../../model/tools/kinds.js";
import type { Argument, EntityTool, UpdateTool } from "../../model/tools/tool.js";
import { fieldsSetBy } from "../../model/tools/usage.js";
import { joinList } from "../../runtime/text/wording.js";
import { mapFields } from "../../runtime/values/field.js";
import { originSentences, ruleSentences, transitionNotes } from "../rules.js";
import {
  allOrNothing,
  assignmentsText,
  capitalised,
  notFoundHelp,
  scopeSentence,
  resultClause,
  subjectOf,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { writeOutput } from "./output.js";
import { versionWording } from "./version.js";

export function describeUpdate(
  tool: UpdateTool,
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  const { inputFields, key } = tool;
  const version = versionWording(tool.version, siblings);
  const changedBy = otherWriters(tool, siblings);
  // Only an update of several fields gets pointers, as only it could be mistaken for the way to
  // change everything.
  const fieldsOf = (tools: string) =>
    Object.keys(changedBy).filter((name) => changedBy[name] === tools);
  const pointers =
    inputFields.length > 1
      ? [...new Set(Object.values(changedBy))].map(
          (tools) => `To change ${joinList(fieldsOf(tools), "or")}, use ${tools}.`,
        )
      : [];
  const effect = effectOf(tool);
  return {
    sentences: [
      `${effect ?? `Updates ${subjectOf(tool)}`}${resultClause(tool)}.`,
      scopeSentence(tool),
      ...originSentences(tool),
      allOrNothing(tool),
      ...ruleSentences(tool, entities, false),
      ...pointers,
    ],
    needsDescription: effect === undefined,
    notes: new Map([
      ...replacedLists(inputFields),
      ["clear", "Fields to empty"],
      ...version.notes,
      ...transitionNotes(tool, { creates: false, updates: true }),
    ]),
    annotations: writeAnnotations(true, isRepeatable(tool)),
    output: writeOutput(tool),
    key: key.map(({ name }) => name),
    ...(Object.keys(changedBy).length > 0 && { changedBy }),
    help: { not_found: notFoundHelp(siblings), conflict: version.help },
  };
}

export function replacedLists(inputFields: readonly Argument[]): [string, string][] {
  return inputFields.flatMap(({ name, field }) =>
    field.list ? [[name, "replaces the whole list"]] : [],
  );
}

/** Whether a second call with the same arguments would change nothing more. */
export function isRepeatable({ entity, set }: Pick<UpdateTool, "entity" | "set">): boolean {
  const isStamped = Object.values(entity.table.fields).some(
    ({ auto }) => auto === "updated" || auto === "version",
  );
  return !isStamped && set.every((it) => !("auto" in it) && !("expression" in it));
}

/** Describes what the tool changes. Returns undefined if all of that is hidden. */
function effectOf(tool: UpdateTool): string | undefined {
  const { entity, inputFields, set, clearedFields } = tool;
  const assignments = assignmentsText(entity, set);
  const visible = clearedFields.filter((name) => !entity.table.fields[name]?.hidden);
  const isChoice = inputFields.length > 1 && inputFields.some(({ field }) => field.optional);
  const effects = [
    assignments !== "" && `sets ${assignments}`,
    visible.length > 0 && `empties ${joinList(visible, "and")}`,
    inputFields.length > 0 &&
      `changes ${
        isChoice
          ? "only the given fields"
          : `the ${joinList(
              inputFields.map(({ path }) => path),
              "and",
            )}`
      }`,
  ].filter((effect) => effect !== false);
  const [first, second] = effects;
  if (first === undefined) return undefined;
  const subject = subjectOf(tool);
  return second === undefined && inputFields.length > 0
    ? `${capitalised(first)} of ${subject}`
    : `On ${subject}, ${effects.join(", ")}`;
}

/** Maps each visible field that this tool cannot change to the other update tools that can. */
function otherWriters(tool: UpdateTool, siblings: readonly EntityTool[]): Record<string, string> {
  const changes = (it: UpdateTool) => [
    ...it.inputFields.map(({ path }) => path),
    ...fieldsSetBy(it),
  ];
  const others = toolsOfKind(siblings, "update").filter((it) => it !== tool && !it.deprecated);
  return mapFields(tool.entity.table.fields, ({ hidden }, name) => {
    const writers = others
      .filter((other) => changes(other).includes(name))
      .map((other) => other.name);
    return hidden ||
      tool.inputFields.length === 0 ||
      changes(tool).includes(name) ||
      writers.length === 0
      ? undefined
      : joinList(writers, "or");
  });
}
