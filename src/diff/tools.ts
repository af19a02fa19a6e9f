import { quote, shorten } from "../runtime/text/wording.js";
import { isGuardLost } from "./access.js";
import { type Difference, textChanges } from "./change.js";
import type { Detail, ListedTool } from "./document.js";
import { argumentChanges, withStringFormats } from "./inputs.js";
import { fieldChanges, resultChanges } from "./outputs.js";

export type DetailedTool = ListedTool & Detail;

/**
 * The value of each annotation that lets a host ask for less confirmation. The protocol's default
 * is the opposite.
 */
const safeValues = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export function* toolChanges(before: DetailedTool, after: DetailedTool): Generator<Difference> {
  const at = after.name;
  yield* argumentChanges(
    at,
    withStringFormats(before.inputSchema, before.strings),
    withStringFormats(after.inputSchema, after.strings),
  );
  yield* resultChanges(
    at,
    { schema: before.outputSchema, row: before.row },
    { schema: after.outputSchema, row: after.row },
  );
  if (before.tables && after.tables)
    yield* fieldChanges(at, { properties: before.tables }, { properties: after.tables });
  for (const [name, safeValue] of Object.entries(safeValues)) {
    const [was, is] = [before, after].map(({ annotations }) => annotations[name] === safeValue);
    if (was === is) continue;
    const message = `${name} is now ${String(is ? safeValue : !safeValue)}`;
    yield { rule: is ? "annotation-strengthened" : "annotation-weakened", at, message };
  }
  yield* behaviourChanges(before, after);
  const [was, is] = [before, after].map(({ description = "" }) =>
    /^Deprecated[:.]/.test(description),
  );
  if (is && !was) yield { rule: "deprecated", at, message: "the tool is now deprecated" };
  else yield* textChanges(at, before, after);
}

function* behaviourChanges(before: DetailedTool, after: DetailedTool): Generator<Difference> {
  const [old, next] = [before.behaviour ?? {}, after.behaviour ?? {}];
  for (const key of new Set([...Object.keys(old), ...Object.keys(next)])) {
    const [, argument] = /^argument (.*)/.exec(key) ?? [];
    // An added or removed argument is already reported as such.
    const isKept = [before, after].every(
      ({ inputSchema: { properties = {} } }) => argument === undefined || argument in properties,
    );
    // An input from a claim is in no schema, but it is part of the request.
    const isClaimed =
      argument !== undefined && [old, next].every((it) => `input ${argument}` in it);
    if (old[key] === next[key] || !(isKept || isClaimed)) continue;
    const [from, to] = [old[key], next[key]].map((it) => (it ? `(${shorten(it)})` : quote(it)));
    yield {
      rule: isGuardLost(key, old[key], next[key], after) ? "access-changed" : "behaviour-changed",
      at: argument === undefined ? after.name : `${after.name}.${argument}`,
      message: `${argument === undefined ? key : "its meaning"} changes from ${from} to ${to}`,
    };
  }
}
