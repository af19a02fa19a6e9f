import { code } from "../diagnostics/diagnostic.js";
import { mapFields } from "../runtime/values/field.js";
import type { Spec } from "../spec/load.js";
import type { Problems } from "../spec/problems.js";
import type { CallerLookup, Entity } from "./model.js";
import {
  type FieldCheck,
  rejectComputed,
  rejectNested,
  rejectNonScalar,
  resolvePath,
} from "./paths.js";

const rejectNonText: FieldCheck = ({ type }) =>
  ["string", "enum"].includes(type) ? undefined : "is not a text, so it cannot name a role";

export function resolveCaller(
  { top, place: root }: Spec,
  entities: readonly Entity[],
  problems: Problems,
): CallerLookup | undefined {
  const [spec, place] = [top.auth?.caller, root.at("auth", "caller")];
  if (!spec) return undefined;
  const entity = problems.find(place.at("entity"), "entity", spec.entity, entities);
  if (!entity) return undefined;
  const { table } = entity;
  const { role, claims = {} } = spec;
  const by = mapFields(spec.by, ({ claim }, name) => {
    const checks = [rejectNested, rejectComputed, rejectNonScalar];
    return resolvePath(table, name, place.at("by", name).key, problems, ...checks) && claim;
  });
  if (Object.keys(spec.by).length === 0)
    problems.report(
      "missing-key",
      place.at("by").key,
      "`by` names no field",
      "write it like `by: { auth_id: { claim: sub } }`",
    );
  if (role !== undefined) resolvePath(table, role, place.at("role"), problems, rejectNonText);
  for (const [claim, path] of Object.entries(claims)) {
    resolvePath(table, path, place.at("claims", claim), problems);
    if (Object.values(by).includes(claim))
      problems.report(
        "invalid-value",
        place.at("claims", claim).key,
        `the claim ${code(claim)} finds the record, so it cannot also come from it`,
        "give this claim another name",
      );
  }
  return { place, entity, by, role, claims };
}
