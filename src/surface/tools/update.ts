import type { Tool, UpdateTool } from "../../model/tools/tool.js";
import { nounOf } from "../../runtime/store/table.js";
import { series } from "../../runtime/text/wording.js";
import { recordOf } from "../../runtime/tools/record.js";
import { assignmentsText, notFoundHelp, scopeOf, type Wording, writes } from "../wording.js";
import { versionWording } from "./version.js";

export function describeUpdate(tool: UpdateTool, siblings: readonly Tool[]): Wording {
  const { entity, returns, given, set, key } = tool;
  const { table } = entity;
  const subject = `one ${nounOf(table)}${scopeOf(tool)}`;
  const assignments = assignmentsText(entity, set);
  const isChoice = given.length > 1 && given.some(({ field }) => field.optional);
  const changed = isChoice
    ? "only the given fields"
    : `the ${series(
        given.map(({ path }) => path),
        "and",
      )}`;
  const action = given.length > 0 ? `Changes ${changed} of ${subject}` : `Updates ${subject}`;
  const isStamped = Object.values(table.fields).some(
    ({ auto }) => auto === "updated" || auto === "version",
  );
  const version = versionWording(tool.version, siblings);
  const replaced = given
    .filter(({ field }) => field.list)
    .map(({ name }) => [name, "replaces the whole list"] as const);
  return {
    sentences: [
      `${action} and returns ${returns ? `its ${series(returns, "and")}` : "the record"}.`,
      assignments !== "" && `Sets ${assignments}.`,
    ],
    notes: new Map([...replaced, ["clear", "Fields to empty"], ...version.notes]),
    annotations: writes(true, !isStamped && set.every((it) => "value" in it)),
    output: recordOf(table, returns),
    key: key.map(({ name }) => name),
    help: { not_found: notFoundHelp(tool, siblings), conflict: version.help },
  };
}
