import type { FieldArgument, UpdateTool } from "../../model/tools/tool.js";
import { series } from "../../runtime/text/wording.js";
import type { Values } from "../../runtime/values/json.js";
import { changedValues } from "../../runtime/values/record-changes.js";
import { argumentsFrom, type Expected, type EntitySuite } from "./entity-suite.js";
import { type Stage, stageFor, testRefusals } from "./keyed.js";
import { openFields, written } from "./writes.js";

export function testUpdate(tool: UpdateTool, suite: EntitySuite): boolean {
  const stage = stageFor(tool, suite);
  const spare = suite.samples.all.at(-1);
  if (!stage || !spare) return false;
  const { target } = stage;
  const key = argumentsFrom(tool.key, target.values);
  const from = (given: readonly FieldArgument[]) => argumentsFrom(given, spare.values);
  const required = from(tool.given.filter(({ field }) => !field.optional));
  const isFixed = tool.set.length + tool.emptied.length > 0;
  const fewest =
    Object.keys(required).length > 0 || isFixed ? required : from(tool.given.slice(0, 1));

  const changes = (args: Values, clear: string[] = []) => {
    const after = outcome(tool, stage, args, clear);
    const others = stage.others.filter((other) => suite.samples.coexist(after, other));
    const all = { ...key, ...args, ...(clear.length > 0 && { clear }) };
    return [suite.save(target, ...others), ...suite.writes(all, after, others)];
  };
  const version = argumentsFrom(tool.version ? [tool.version] : [], target.values);
  suite.testOnEachClient(
    "changes the record and no other",
    ...changes({ ...from(tool.given), ...version }),
  );
  if (Object.keys(fewest).length < tool.given.length)
    suite.test("leaves alone what it is not given", ...changes(fewest));
  const cleared = tool.clearable.filter(
    (path) => !tool.given.some((it) => it.name in required && path.startsWith(`${it.path}.`)),
  );
  if (cleared.length > 0) suite.test("empties what `clear` names", ...changes(required, cleared));
  if (Object.keys(required).length === 0 && !isFixed) {
    suite.test("refuses to change nothing", suite.save(target), suite.fails(key, "invalid_input"));
  }
  testDuplicates(tool, suite, stage, { ...key, ...required });
  testRefusals(tool, suite, stage, fewest);
  suite.boundaries(tool, { ...key, ...fewest }, [target]);
  return true;
}

function outcome(
  tool: UpdateTool,
  { target }: Stage,
  args: Values,
  clear: string[] = [],
): Expected {
  const changed = changedValues(tool.entity.table, target.values, written(tool, args), [
    ...clear,
    ...tool.emptied,
  ]);
  return {
    ...target,
    values: { ...target.values, ...changed },
    open: openFields(tool, ["updated"]),
  };
}

function testDuplicates(tool: UpdateTool, suite: EntitySuite, stage: Stage, base: Values): void {
  const {
    target,
    others: [other],
  } = stage;
  for (const group of other ? (tool.entity.table.unique ?? []) : []) {
    const args = {
      ...base,
      ...argumentsFrom(
        tool.given.filter(({ path }) => group.includes(path)),
        other?.values ?? {},
      ),
    };
    const { values, open = [] } = outcome(tool, stage, args);
    const collides = suite.samples.collisions(values, other?.values ?? {}).includes(group);
    if (!other || !collides || group.some((name) => open.includes(name))) continue;
    suite.test(
      `refuses a duplicate ${series(group, "and")}`,
      suite.save(target, other),
      suite.fails(args, "conflict"),
      suite.holds(target, other),
    );
  }
}
