import type { FieldArgument, UpdateTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Values } from "../../runtime/values/json.js";
import { isInside } from "../../runtime/values/paths.js";
import { Code, literal, properties } from "../text.js";
import {
  argumentsFrom,
  type EntitySuite,
  type ExpectedRecord,
  objectFrom,
  type Spread,
} from "./entity-suite.js";
import { type Fixture, fixtureFor, testKeyErrors } from "./keyed-tools.js";
import { spreadArguments, recordAfterUpdate } from "./writes.js";

export function testUpdate(tool: UpdateTool, suite: EntitySuite): boolean {
  const fixture = fixtureFor(tool, suite);
  const spare = suite.samples.all.at(-1);
  if (!fixture || !spare) return false;
  const { target } = fixture;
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
  const after = recordAfterUpdate(tool, target, full);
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
      ...changes({ ...key, ...minimalArgs }, recordAfterUpdate(tool, target, minimalArgs)),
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
        recordAfterUpdate(tool, target, required, cleared),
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
  suite.testBoundaries(tool, { ...key, ...minimalArgs }, [target]);
  return true;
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
    const { values, generated = [] } = recordAfterUpdate(tool, target, args);
    const collides = suite.samples.collisions(values, other?.values ?? {}).includes(group);
    if (!other || !collides || group.some((name) => generated.includes(name))) continue;
    suite.test(
      `refuses a duplicate ${joinList(group, "and")}`,
      suite.save(target, other),
      suite.expectFailure(args, "conflict"),
      suite.expectStored(target, other),
    );
  }
}
