import type { GetTool } from "../../model/tools/tool.js";
import { argumentsFrom, type EntitySuite } from "./entity-suite.js";
import { stageFor, testRefusals } from "./keyed.js";

export function testGet(tool: GetTool, suite: EntitySuite): boolean {
  const stage = stageFor(tool, suite);
  if (!stage) return false;
  const { target, others } = stage;
  const key = argumentsFrom(tool.key, target.values);
  suite.testOnEachClient(
    "returns the record",
    suite.save(...others, target),
    suite.expect(suite.ask("call", key), "toEqual", suite.shown(suite.record(target))),
  );
  testRefusals(tool, suite, stage);
  suite.boundaries(tool, key, [target]);
  return true;
}
