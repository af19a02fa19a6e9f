import { traitsOf } from "../../model/tools/kinds.js";
import type { DeleteTool, GetTool, UpdateTool } from "../../model/tools/tool.js";
import { argumentsFrom, type EntitySuite } from "./entity-suite.js";
import type { Sample } from "./samples.js";

type KeyedTool = GetTool | UpdateTool | DeleteTool;

export interface Stage {
  /** The record that the tool is called on. */
  readonly target: Sample;
  /** Another that must stay as it is, where the entity can have two. */
  readonly others: Sample[];
}

export function stageFor({ where, key }: KeyedTool, { samples }: EntitySuite): Stage | undefined {
  const [target, ...others] = samples
    .within(where)
    .filter(({ values }) => key.every(({ path }) => path in values));
  return target && { target, others: others.slice(0, 1) };
}

/** The ways in which a tool that takes a key must fail, and change nothing. */
export function testRefusals(
  tool: KeyedTool,
  suite: EntitySuite,
  { target, others }: Stage,
  rest: object = {},
): void {
  const { writes, version } = traitsOf(tool);
  const argumentsFor = ({ values }: Sample) => ({ ...argumentsFrom(tool.key, values), ...rest });
  const fails = (title: string, stored: Sample[], args: object, code: string) =>
    suite.test(
      title,
      ...(stored.length > 0 ? [suite.save(...stored)] : []),
      suite.fails(args, code),
      ...(writes ? [suite.holds(...stored)] : []),
    );

  fails("does not find a record that is absent", others, argumentsFor(target), "not_found");
  for (const { path, sample } of suite.samples.outside(tool.where)) {
    if (tool.key.some((it) => !(it.path in sample.values))) continue;
    fails(
      `does not find a record with the wrong ${path}`,
      [sample],
      argumentsFor(sample),
      "not_found",
    );
  }
  if (version) {
    const { name, path } = version;
    fails(
      "refuses a stale version",
      [target],
      { ...argumentsFor(target), [name]: Number(target.values[path]) + 1 },
      "conflict",
    );
  }
}
