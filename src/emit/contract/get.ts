import type { GetTool } from "../../model/tools/tool.js";
import { argumentsFrom, type EntitySuite } from "./entity-suite.js";
import { fixtureFor, testKeyErrors } from "./keyed-tools.js";

export function testGet(tool: GetTool, suite: EntitySuite): boolean {
  const fixture = fixtureFor(tool, suite);
  if (!fixture) return false;
  const { target, others } = fixture;
  const key = argumentsFrom(tool.key, target.values);
  suite.testOnEachClient(
    "returns the record",
    suite.save(...others, target),
    suite.expect(suite.callCode("call", key), "toEqual", suite.shown(suite.record(target))),
  );
  testKeyErrors(tool, suite, fixture);
  suite.testBoundaries(tool, key, [target]);
  return true;
}
