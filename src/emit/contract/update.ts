import type { FieldArgument, UpdateTool } from "../../model/tools/tool.js";
import { series } from "../../runtime/text/wording.js";
import type { Values } from "../../runtime/values/json.js";
import { isInside } from "../../runtime/values/paths.js";
import { Code, literal, properties } from "../text.js";
import {
  argumentsFrom,
  type EntitySuite,
  type Expected,
  objectFrom,
  type Spread,
} from "./entity-suite.js";
import { type Stage, stageFor, testRefusals } from "./keyed.js";
import { spreadArguments, updated } from "./writes.js";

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

  const changes = (sent: object, after: Expected, start?: Spread) => {
    const others = stage.others.filter((other) => suite.samples.coexist(after, other));
    return [suite.save(target, ...others), ...suite.writes(sent, after, others, start)];
  };
  const version = argumentsFrom(tool.version ? [tool.version] : [], target.values);
  const full = { ...from(tool.given), ...version };
  const after = updated(tool, target, full);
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
  if (Object.keys(fewest).length < tool.given.length)
    suite.test(
      "leaves alone what it is not given",
      ...changes({ ...key, ...fewest }, updated(tool, target, fewest)),
    );
  const cleared = tool.clearable.filter(
    (path) => !tool.given.some((it) => it.name in required && isInside(path, it.path)),
  );
  if (cleared.length > 0) {
    const kept = Object.entries(target.original).filter(([name]) => !cleared.includes(name));
    suite.test(
      "empties what `clear` names",
      `const clear = ${literal(cleared)}`,
      ...changes(
        { ...key, ...required, clear: new Code("clear") },
        updated(tool, target, required, cleared),
        {
          members: [`...${suite.without(target, ["...clear"])}`],
          values: Object.fromEntries(kept),
        },
      ),
    );
  }
  if (Object.keys(required).length === 0 && !isFixed) {
    suite.test("refuses to change nothing", suite.save(target), suite.fails(key, "invalid_input"));
  }
  testDuplicates(tool, suite, stage, { ...key, ...required });
  testRefusals(tool, suite, stage, fewest);
  suite.boundaries(tool, { ...key, ...fewest }, [target]);
  return true;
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
    const { values, open = [] } = updated(tool, target, args);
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
