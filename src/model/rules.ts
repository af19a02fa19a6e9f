import { code } from "../diagnostics/diagnostic.js";
import { storedType } from "../runtime/schema/layout.js";
import { isNumeric, isTemporal } from "../runtime/values/field.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import { type ExpressionContext, resolveExpression } from "./expressions.js";
import type { Entity, EntityTable, SpecCheck, SpecNoOverlap } from "./model.js";
import {
  type FieldCheck,
  rejectComputed,
  rejectNested,
  rejectNonScalar,
  resolvePath,
  resolvePaths,
} from "./paths.js";
import { checkSoftDeletes } from "./soft-delete.js";
import { resolveWhere } from "./tools/conditions.js";

/** Gives an entity's table its checks and its `noOverlap`. */
export function resolveRules(
  { table, place }: Entity,
  spec: EntitySpec,
  context: ExpressionContext,
): void {
  const checks = (spec.checks ?? []).flatMap((it, at) => {
    const here = place.at("checks", at);
    const [rule, message] = typeof it === "string" ? [here] : [here.at("rule"), it.message];
    return resolveCheck(rule, message, table, context) ?? [];
  });
  const noOverlap = (spec.noOverlap ?? []).flatMap(
    (it, at) => resolveNoOverlap(it, place.at("noOverlap", at), table, context.problems) ?? [],
  );
  Object.assign(table, checks.length > 0 && { checks }, noOverlap.length > 0 && { noOverlap });
  checkSoftDeletes(table, place, context.problems);
}

function resolveCheck(
  place: Place,
  message: string | undefined,
  table: EntityTable,
  context: ExpressionContext,
): SpecCheck | undefined {
  const bound = resolveExpression(place, table, context);
  if (!bound) return undefined;
  const { field, computation } = bound;
  const refuse = (problem: string, hint: string) =>
    context.problems.report("invalid-sql", place, problem, hint);
  if (field.type !== "boolean")
    return refuse(
      `a check is true or false, and this is of the type ${field.type}`,
      "compare it with something",
    );
  if (computation.reads.length === 0)
    return refuse("this check reads no field", "write the field's name without quotes");
  return { ...computation, place, ...(message !== undefined && { message: message.trim() }) };
}

function resolveNoOverlap(
  spec: NonNullable<EntitySpec["noOverlap"]>[number],
  place: Place,
  table: EntityTable,
  problems: Problems,
): SpecNoOverlap | undefined {
  const own = [rejectNested, rejectComputed, rejectNonScalar];
  const rejectUnordered: FieldCheck = (it) =>
    isTemporal(it) || isNumeric(it) ? undefined : "is not a date, a time or a number";
  const before = problems.diagnostics.length;
  const listed = [spec.per ?? []].flat();
  const per = resolvePaths(table, listed, place.at("per"), problems, ...own);
  const start = resolvePath(table, spec.from, place.at("from"), problems, ...own, rejectUnordered);
  const rejectUnlike: FieldCheck = (it) => {
    if (spec.to === spec.from) return "is also the start, so no span would have a length";
    return start && storedType(start) !== storedType(it)
      ? `is not of the same type as ${code(spec.from)}`
      : undefined;
  };
  const end = resolvePath(table, spec.to, place.at("to"), problems, ...own, rejectUnlike);
  const where = resolveWhere(table, spec.where ?? {}, place.at("where"), problems);
  for (const [path] of where)
    resolvePath(table, path, place.at("where", path).key, problems, ...own);
  return start && end && per.length === listed.length && problems.diagnostics.length === before
    ? { per, from: spec.from, to: spec.to, ...(where.length > 0 && { where }), place }
    : undefined;
}
