import type { DeleteTool } from "../../model/tools/tool.js";
import { argumentsFrom, type EntitySuite } from "./entity-suite.js";
import { stageFor, testRefusals } from "./keyed.js";

export function testDelete(tool: DeleteTool, suite: EntitySuite): boolean {
  const stage = stageFor(tool, suite);
  if (!stage) return false;
  const { target, others } = stage;
  const args = argumentsFrom([...tool.key, ...(tool.version ? [tool.version] : [])], target.values);
  suite.testOnEachClient(
    "removes the record and no other",
    suite.save(target, ...others),
    suite.expect(
      suite.ask("call", args),
      "toEqual",
      `{ deleted: ${suite.shown(suite.record(target))} }`,
    ),
    suite.holds(...others),
  );
  testRefusals(tool, suite, stage);
  suite.boundaries(tool, args, [target]);
  return true;
}
