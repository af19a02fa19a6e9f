import type { FieldArgument, FixedCondition, UpdateTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Values } from "../../runtime/values/json.js";
import { isInside } from "../../runtime/values/paths.js";
import { Code, literal, properties } from "../text.js";
import { type EntitySuite, type ExpectedRecord, objectFrom, type Spread } from "./entity-suite.js";
import { type Fixture, fixtureFor, testKeyErrors } from "./keyed-tools.js";
import { argumentsFrom } from "./record-arguments.js";
import type { Sample } from "./samples.js";
import { changesFor, spreadArguments, recordAfterUpdate } from "./writes.js";

export function testUpdate(tool: UpdateTool, suite: EntitySuite): boolean {
  const fixture = updateFixture(tool, suite);
  if (!fixture) return false;
  const { target } = fixture;
  const spare = changesFor(tool, target, suite);
  const key = argumentsFrom(tool.key, target.values);
  const from = (given: readonly FieldArgument[]) => argumentsFrom(given, spare.values);
  const required = from(tool.inputFields.filter(({ field }) => !field.optional));
  const isFixed = tool.set.length + tool.clearedFields.length > 0;
  const minimalArgs =
    Object.keys(required).length > 0 || isFixed ? required : from(tool.inputFields.slice(0, 1));

  const changes = (sent: object, after: ExpectedRecord, start?: Spread) => {
    const others = fixture.others.filter((other) => suite.samples.canCoexist(after, other));
    return [suite.save(target, ...others), ...suite.expectWrite(sent, after, others, start)];
  };
  const version = argumentsFrom(tool.version ? [tool.version] : [], target.values);
  const full = { ...from(tool.inputFields), ...version };
  const after = recordAfterUpdate(tool, target, full, suite);
  const spread = spreadArguments(tool, spare, suite);
  const statements = spread
    ? [
        `const changes = ${spread.code}`,
        ...changes(
          objectFrom([...properties(key), "...changes", ...spread.rest, ...properties(version)]),
          after,
          {
            members: [`...${suite.use(target.name)}`, "...changes"],
            values: { ...target.original, ...spread.values },
          },
        ),
      ]
    : changes({ ...key, ...full }, after);
  suite.testOnEachClient("changes the record and no other", ...statements);
  if (Object.keys(minimalArgs).length < tool.inputFields.length)
    suite.test(
      "keeps the fields that it is not given",
      ...changes({ ...key, ...minimalArgs }, recordAfterUpdate(tool, target, minimalArgs, suite)),
    );
  const cleared = tool.clearable.filter(
    (path) => !tool.inputFields.some((it) => it.name in required && isInside(path, it.path)),
  );
  if (cleared.length > 0) {
    const kept = Object.entries(target.original).filter(([name]) => !cleared.includes(name));
    suite.test(
      "clears the fields listed in `clear`",
      `const clear = ${literal(cleared)}`,
      ...changes(
        { ...key, ...required, clear: new Code("clear") },
        recordAfterUpdate(tool, target, required, suite, cleared),
        {
          members: [`...${suite.without(target, ["...clear"])}`],
          values: Object.fromEntries(kept),
        },
      ),
    );
  }
  if (Object.keys(required).length === 0 && !isFixed) {
    suite.test(
      "refuses a call with no changes",
      suite.save(target),
      suite.expectFailure(key, "invalid_input"),
    );
  }
  testDuplicates(tool, suite, fixture, { ...key, ...required });
  testKeyErrors(tool, suite, fixture, minimalArgs);
  const allows = (args: Values) => !recordAfterUpdate(tool, target, args, suite).isRefused;
  suite.testBoundaries(tool, { ...key, ...minimalArgs }, [target], allows);
  return true;
}

/** Prefers a target that the rules let the tool change. */
function updateFixture(tool: UpdateTool, suite: EntitySuite): Fixture | undefined {
  const origins = tool.set.flatMap((it): FixedCondition[] => {
    const steps = Object.entries(tool.entity.table.fields[it.name]?.transitions ?? {});
    const from = steps.filter(([, next]) => "value" in it && next.some((one) => one === it.value));
    return from.length > 0 ? [[it.name, "in", from.map(([state]) => state)]] : [];
  });
  const isChangeable = (target: Sample) => {
    const args = argumentsFrom(tool.inputFields, changesFor(tool, target, suite).values);
    return !recordAfterUpdate(tool, target, args, suite).isRefused;
  };
  const narrowed = { ...tool, where: [...tool.where, ...origins] };
  return fixtureFor(narrowed, suite, isChangeable) ?? fixtureFor(tool, suite);
}

function testDuplicates(
  tool: UpdateTool,
  suite: EntitySuite,
  fixture: Fixture,
  base: Values,
): void {
  const {
    target,
    others: [other],
  } = fixture;
  for (const group of other ? (tool.entity.table.unique ?? []) : []) {
    const args = {
      ...base,
      ...argumentsFrom(
        tool.inputFields.filter(({ path }) => group.includes(path)),
        other?.values ?? {},
      ),
    };
    const { values, generated = [], isRefused } = recordAfterUpdate(tool, target, args, suite);
    const collides =
      !isRefused && suite.samples.collisions(values, other?.values ?? {}).includes(group);
    if (!other || !collides || group.some((name) => generated.includes(name))) continue;
    suite.test(
      `refuses a duplicate ${joinList(group, "and")}`,
      suite.save(target, other),
      suite.expectFailure(args, "conflict"),
      suite.expectStored(target, other),
    );
  }
}
