import type { DeleteTool } from "../../model/tools/tool.js";
import type { EntitySuite } from "./entity-suite.js";
import { fixtureFor, testKeyErrors } from "./keyed-tools.js";
import { argumentsFrom } from "./record-arguments.js";

export function testDelete(tool: DeleteTool, suite: EntitySuite): boolean {
  const fixture = fixtureFor(tool, suite);
  if (!fixture) return false;
  const { target, others } = fixture;
  const args = argumentsFrom([...tool.key, ...(tool.version ? [tool.version] : [])], target.values);
  suite.testOnEachClient(
    "removes the record and no other",
    suite.save(target, ...others),
    suite.expect(suite.callCode("call", args), "toEqual", suite.deleted(target)),
    suite.expectStored(...others),
  );
  testKeyErrors(tool, suite, fixture);
  suite.testBoundaries(tool, args, [target]);
  return true;
}
