import { toolsOfKind } from "../../model/tools/kinds.js";
import type { EntityTool, UpdateTool } from "../../model/tools/tool.js";
import { fieldsSetBy } from "../../model/tools/usage.js";
import { joinList } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { mapFields } from "../../runtime/values/field.js";
import { nounOf } from "../../runtime/values/table.js";
import {
  assignmentsText,
  capitalised,
  notFoundHelp,
  scopeSentence,
  returnsText,
  type Wording,
  writeAnnotations,
} from "../wording.js";
import { versionWording } from "./version.js";

export function describeUpdate(tool: UpdateTool, siblings: readonly EntityTool[]): Wording {
  const { entity, returns, inputFields, set, key } = tool;
  const { table } = entity;
  const isStamped = Object.values(table.fields).some(
    ({ auto }) => auto === "updated" || auto === "version",
  );
  const version = versionWording(tool.version, siblings);
  const replaced = inputFields
    .filter(({ field }) => field.list)
    .map(({ name }) => [name, "replaces the whole list"] as const);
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
      `${effect ?? `Updates one ${nounOf(table)}`}, and returns ${returns ? `its ${returnsText(entity, returns)}` : "the record"}.`,
      scopeSentence(tool),
      ...pointers,
    ],
    needsDescription: effect === undefined,
    notes: new Map([...replaced, ["clear", "Fields to empty"], ...version.notes]),
    annotations: writeAnnotations(true, !isStamped && set.every((it) => !("auto" in it))),
    output: recordOf(table, returns, tool.format),
    key: key.map(({ name }) => name),
    ...(Object.keys(changedBy).length > 0 && { changedBy }),
    help: { not_found: notFoundHelp(siblings), conflict: version.help },
  };
}

/** Describes what the tool changes. Returns undefined if all of that is hidden. */
function effectOf({ entity, inputFields, set, clearedFields }: UpdateTool): string | undefined {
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
  const subject = `one ${nounOf(entity.table)}`;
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
