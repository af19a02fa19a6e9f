import { traitsOf } from "../../model/tools/kinds.js";
import {
  type Assignment,
  type EntityTool,
  fieldsOf,
  type StandaloneTool,
} from "../../model/tools/tool.js";
import { mapFields } from "../../runtime/values/field.js";
import type { Json, Values } from "../../runtime/values/json.js";
import { literal } from "../text.js";
import { sampleValues } from "./sample-values.js";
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

/** Returns a valid value for each input that comes from a claim, by the input's name. */
export function claimedSamples({ claimed }: StandaloneTool): Values {
  const byClaim = new Map<string | undefined, Json | undefined>();
  return mapFields(fieldsOf(claimed), (field, name) => {
    if (!byClaim.has(field.claim))
      byClaim.set(field.claim, field.example ?? sampleValues(field, name)[0]);
    return byClaim.get(field.claim);
  });
}

/** Returns the call that gives the test's caller the claims that a tool takes as inputs, if it takes any. */
export function claimsCall(tool: StandaloneTool): string | undefined {
  const values = claimedSamples(tool);
  const claims = tool.claimed.map(({ name, field }) => [field.claim, values[name]]);
  return claims.length > 0 ? `server.useClaims(${literal(Object.fromEntries(claims))})` : undefined;
}

export function claimStatements(tool: StandaloneTool): string[] {
  const call = claimsCall(tool);
  return call === undefined ? [] : [`await ${call}`];
}
