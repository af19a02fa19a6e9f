import type { CreateTool, DeleteTool, UpdateTool, UpsertTool } from "../../../model/tools/tool.js";
import { isRequired } from "../../../runtime/values/field.js";
import { actions } from "../../../runtime/values/grant.js";
import type { Values } from "../../../runtime/values/json.js";
import { parsePath } from "../../../runtime/values/path-parser.js";
import type { EntitySuite, ExpectedRecord } from "../entity-suite.js";
import { meetsCondition } from "../oracle.js";
import { argumentsFrom } from "../record-arguments.js";
import type { Sample } from "../samples.js";
import { asCreate, asUpdate } from "../upsert.js";
import {
  changesFor,
  recordAfterCreate,
  recordAfterUpdate,
  valuesToWrite,
  withoutStates,
} from "../writes.js";
import type { RoleScope } from "./scope.js";

export function testCreateAsRole(declared: CreateTool, suite: EntitySuite, scope: RoleScope): void {
  const tool = withoutStates(declared);
  const given = tool.inputFields.filter(
    ({ path, field }) => isRequired(field) || scope.decidingFields.includes(path),
  );
  const attempt = (sample: Sample) => {
    const args = argumentsFrom(given, sample.values);
    const after = recordAfterCreate(tool, sample, args, suite);
    return { args, after, outcome: outcomeOf(scope, after, after.values) };
  };
  const allowed = suite.samples
    .matching(scope.rule)
    .map(attempt)
    .find((it) => it.outcome === "stored");
  if (allowed) suite.test("stores a record", ...suite.expectWrite(allowed.args, allowed.after));
  for (const { path, sample } of scope.outside([])) {
    const { args, after, outcome } = attempt(sample);
    if (!isRefusal(outcome) || !failsAt(path, after, suite, scope)) continue;
    suite.test(
      `refuses a record with a different ${path}`,
      suite.expectFailure(args, outcome),
      suite.expectStored(),
    );
  }
}

export function testUpsertAsRole(tool: UpsertTool, suite: EntitySuite, scope: RoleScope): void {
  const { can = actions } = tool.entity.table.access?.[scope.role] ?? {};
  if (can.includes("create")) testCreateAsRole(asCreate(tool), suite, scope);
  // The upsert tries to create a record that the role cannot see, so any error code may result.
  if (can.includes("update")) testUpdateAsRole(asUpdate(tool), suite, scope, String.raw`\w+`);
}

/** `outsideCode` matches the error for a record outside the role's rule. */
export function testUpdateAsRole(
  tool: UpdateTool,
  suite: EntitySuite,
  scope: RoleScope,
  outsideCode?: string,
): void {
  const target = scope.inside(tool.where, tool.key);
  if (!target) return;
  const spare = changesFor(tool, target, suite);
  const keyOf = ({ values }: Sample) => argumentsFrom(tool.key, values);
  const attempt = (args: Values, clear: string[] = []) => {
    const after = recordAfterUpdate(tool, target, args, suite, clear);
    const all = { ...keyOf(target), ...args, ...(clear.length > 0 && { clear }) };
    return { all, after, outcome: outcomeOf(scope, after, valuesToWrite(tool, args)) };
  };

  // The fields that decide access keep their values, so that the record stays inside the rule.
  const free = tool.inputFields.filter(
    (it) => !it.field.ref && !scope.decidingFields.includes(it.path),
  );
  const values = { ...spare.values, ...target.values };
  for (const { path } of free) values[path] = spare.values[path];
  const [changed] = [...free, ...tool.inputFields];
  const args = argumentsFrom(
    tool.inputFields.filter((it) => !it.field.optional || it === changed),
    values,
  );
  if (Object.keys(args).length + tool.set.length + tool.clearedFields.length === 0) return;
  const plain = attempt(args);
  const testRefusal = (title: string, all: object, code: string) =>
    suite.test(
      title,
      suite.save(target),
      suite.expectFailure(all, code),
      suite.expectStored(target),
    );
  if (plain.outcome === "stored")
    suite.test(
      "changes a record",
      suite.save(target),
      ...suite.expectWrite(plain.all, plain.after),
    );
  else if (isRefusal(plain.outcome))
    testRefusal("refuses a change that the role may not make", plain.all, plain.outcome);

  testOutside(tool, suite, scope, (sample) => ({ ...keyOf(sample), ...args }), outsideCode);
  for (const condition of plain.outcome === "stored" ? scope.rule : []) {
    const [path] = condition;
    const field = parsePath(scope.entity.table, path).first.name;
    const moved = scope.movedOutside(target, condition)?.values;
    if (!moved) continue;
    const isCleared = moved[field] === undefined && tool.clearable.includes(field);
    const given = tool.inputFields.filter((it) => it.path === field);
    const move = { ...args, ...argumentsFrom(given, moved) };
    if (isCleared && given.some(({ name }) => name in move)) continue;
    const { all, after, outcome } = attempt(move, isCleared ? [field] : []);
    if (isRefusal(outcome) && failsAt(path, after, suite, scope))
      testRefusal(`refuses to give a record a different ${path}`, all, outcome);
  }
}

export function testDeleteAsRole(tool: DeleteTool, suite: EntitySuite, scope: RoleScope): void {
  const keyOf = ({ values }: Sample) => argumentsFrom(tool.key, values);
  const target = scope.inside(tool.where, tool.key);
  if (target) {
    const result = suite.deleted(target);
    suite.test(
      "removes a record",
      suite.save(target),
      suite.expect(suite.callCode("call", keyOf(target)), "toEqual", result),
      suite.expectStored(),
    );
  }
  testOutside(tool, suite, scope, keyOf);
}

function testOutside(
  { where, key }: UpdateTool | DeleteTool,
  suite: EntitySuite,
  scope: RoleScope,
  argumentsFor: (sample: Sample) => Values,
  code = "not_found",
): void {
  for (const { path, sample } of scope.outside(where, key))
    suite.test(
      `cannot change a record with a different ${path}`,
      suite.save(sample),
      suite.expectFailure(argumentsFor(sample), code),
      suite.expectStored(sample),
    );
}

type Refusal = "invalid_input" | "forbidden";
type Outcome = "stored" | "unknown" | Refusal;

/** Predicts the outcome of writing `values`. `after` is the record that would result. */
function outcomeOf(scope: RoleScope, after: ExpectedRecord, values: Values): Outcome {
  if (after.isRefused || after.generated?.some((name) => scope.decidingFields.includes(name)))
    return "unknown";
  // A record that the caller cannot read counts as missing, so a reference to it is invalid input.
  if (!scope.canReadReferences(values)) return "invalid_input";
  return scope.contains(after.values) ? "stored" : "forbidden";
}

function isRefusal(outcome: Outcome): outcome is Refusal {
  return outcome !== "stored" && outcome !== "unknown";
}

function failsAt(path: string, { values }: Sample, { samples }: EntitySuite, scope: RoleScope) {
  return scope.rule.some((it) => it[0] === path && !meetsCondition(samples, values, it));
}
