import { traitsOf } from "../../model/tools/kinds.js";
import type { DeleteTool, GetTool, RestoreTool, UpdateTool } from "../../model/tools/tool.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsFrom } from "./record-arguments.js";
import type { Sample } from "./samples.js";

type KeyedTool = GetTool | UpdateTool | DeleteTool | RestoreTool;

export interface Fixture {
  /** The record that the tool is called on. */
  readonly target: Sample;
  /** A second record that must not change, if the entity can have two. */
  readonly others: Sample[];
}

export function fixtureFor(
  { where, key }: KeyedTool,
  { samples }: EntitySuite,
  suits: (target: Sample) => boolean = () => true,
): Fixture | undefined {
  const all = samples
    .matching(where)
    .filter(({ values }) => key.every(({ path }) => path in values));
  const target = all.find(suits);
  return target && { target, others: all.filter((it) => it !== target).slice(0, 1) };
}

/** Tests the cases in which a tool that takes a key must fail and change nothing. */
export function testKeyErrors(
  tool: KeyedTool,
  suite: EntitySuite,
  { target, others }: Fixture,
  rest: object = {},
): void {
  const { writes, version } = traitsOf(tool);
  const argumentsFor = ({ values }: Sample) => ({ ...argumentsFrom(tool.key, values), ...rest });
  const testFailure = (title: string, stored: Sample[], args: object, code: string) =>
    suite.test(
      title,
      ...(stored.length > 0 ? [suite.save(...stored)] : []),
      suite.expectFailure(args, code),
      ...(writes ? [suite.expectStored(...stored)] : []),
    );

  testFailure("reports a missing record as not_found", others, argumentsFor(target), "not_found");
  for (const { path, sample } of suite.samples.violating(tool.where)) {
    if (tool.key.some((it) => !(it.path in sample.values))) continue;
    testFailure(
      `does not find a record with the wrong ${path}`,
      [sample],
      argumentsFor(sample),
      "not_found",
    );
  }
  if (version) {
    const { name, path } = version;
    testFailure(
      "refuses a stale version",
      [target],
      { ...argumentsFor(target), [name]: Number(target.values[path]) + 1 },
      "conflict",
    );
  }
}
