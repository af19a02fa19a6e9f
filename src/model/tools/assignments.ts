import { isTemporal } from "../../runtime/values/field.js";
import { isObject } from "../../runtime/values/json.js";
import {
  rejectComputed,
  rejectHidden,
  rejectNested,
  type FieldCheck,
  resolvePath,
  resolvePaths,
} from "../paths.js";
import { readCheckedValue } from "../values.js";
import { isSettable } from "./arguments.js";
import type { Assignment, EntityResolveContext } from "./tool.js";

const rejectAutomatic: FieldCheck = ({ auto }) => (auto ? "is filled in by the server" : undefined);

/** Resolves the tool's `set`. */
export function resolveAssignments(
  { common, spec, problems }: EntityResolveContext,
  ...checks: FieldCheck[]
): Assignment[] {
  return Object.entries(spec.set ?? {}).flatMap(([name, written]): Assignment[] => {
    const place = common.place.at("set", name);
    const field = resolvePath(
      common.entity.table,
      name,
      place.key,
      problems,
      rejectNested,
      rejectComputed,
      rejectAutomatic,
      ...checks,
    );
    if (!field) return [];
    if (written === null && field.optional && spec.update !== undefined)
      return [{ name, value: null }];
    const [source, other] =
      isObject(written) && !field.fields && field.type !== "json" ? Object.entries(written) : [];
    if (source?.[0] === "claim") {
      if (typeof source[1] === "string" && source[1] !== "" && !other)
        return [{ name, claim: source[1] }];
      problems.report("invalid-value", place.at("claim"), "a claim is written `{ claim: name }`");
    } else if (source?.[0] !== "auto" || other) {
      const value = readCheckedValue(field, place, name, problems);
      return value === undefined ? [] : [{ name, value }];
    } else if (source[1] !== "now") {
      problems.report("invalid-value", place.at("auto"), "the only automatic value is `now`");
    } else if (!isTemporal(field) || field.list || field.zone === false) {
      problems.report(
        "unusable-field",
        place.key,
        "`now` is in UTC, so it needs a date, or a datetime with a zone",
      );
    } else {
      return [{ name, auto: "now" }];
    }
    return [];
  });
}

/**
 * Returns the tool's `fields`. The default is every field that a caller may set and that `set` does
 * not fix.
 */
export function resolveInputFields(
  { common, spec, problems }: EntityResolveContext,
  ...checks: FieldCheck[]
): string[] {
  const { fields } = common.entity.table;
  const all: FieldCheck[] = [
    rejectNested,
    rejectComputed,
    rejectHidden,
    rejectAutomatic,
    (field) => (isSettable(field) ? undefined : "is read-only"),
    (_, name) => (Object.hasOwn(spec.set ?? {}, name) ? "is already fixed by `set`" : undefined),
    ...checks,
  ];
  if (spec.fields)
    return resolvePaths(
      common.entity.table,
      spec.fields,
      common.place.at("fields"),
      problems,
      ...all,
    );
  return Object.entries(fields).flatMap(([name, field]) =>
    all.some((check) => check(field, name)) ? [] : [name],
  );
}
