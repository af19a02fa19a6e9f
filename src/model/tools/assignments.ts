import { isTemporal } from "../../runtime/values/field.js";
import { isObject } from "../../runtime/values/json.js";
import { ifHidden, ifNested, type Objection, resolvePath, resolvePaths } from "../paths.js";
import { checkedValue } from "../values.js";
import { isSettable } from "./arguments.js";
import type { Assignment, Resolving } from "./tool.js";

const ifAutomatic: Objection = ({ auto }) => (auto ? "is filled in by the server" : undefined);

/** The tool's `set`. */
export function resolveAssignments(
  { common, spec, problems }: Resolving,
  ...objections: Objection[]
): Assignment[] {
  return Object.entries(spec.set ?? {}).flatMap(([name, written]): Assignment[] => {
    const place = common.place.at("set", name);
    const field = resolvePath(
      common.entity.table.fields,
      name,
      place.key,
      problems,
      ifNested,
      ifAutomatic,
      ...objections,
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
      const value = checkedValue(field, place, name, problems);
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

/** The tool's `fields`, or else all that a caller may set and `set` does not. */
export function resolveGiven(
  { common, spec, problems }: Resolving,
  ...objections: Objection[]
): string[] {
  const { fields } = common.entity.table;
  const all: Objection[] = [
    ifNested,
    ifHidden,
    ifAutomatic,
    (field) => (isSettable(field) ? undefined : "is read-only"),
    (_, name) => (Object.hasOwn(spec.set ?? {}, name) ? "is already fixed by `set`" : undefined),
    ...objections,
  ];
  if (spec.fields)
    return resolvePaths(fields, spec.fields, common.place.at("fields"), problems, ...all);
  return Object.entries(fields).flatMap(([name, field]) =>
    all.some((objection) => objection(field, name)) ? [] : [name],
  );
}
