import { traitsOf } from "../../model/tools/kinds.js";
import type { Assignment, EntityTool } from "../../model/tools/tool.js";
import type { Values } from "../../runtime/values/json.js";
import type { Samples } from "./samples.js";

/** Returns a valid value for each claim that a tool writes. */
export function sampleClaims(tool: EntityTool, { all }: Samples): Values {
  return Object.fromEntries(
    traitsOf(tool).set.flatMap((it) =>
      "claim" in it ? [[it.claim, all[0]?.values[it.name]]] : [],
    ),
  );
}

/** Returns the tool with each claim replaced by one caller's value. */
export function withClaims(tool: EntityTool, claims: Values): EntityTool {
  const set = traitsOf(tool).set.map((it): Assignment =>
    "claim" in it ? { name: it.name, value: claims[it.claim] ?? null } : it,
  );
  return { ...tool, ...(set.length > 0 && { set }) };
}
