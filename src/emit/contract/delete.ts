import type { DeleteTool } from "../../model/tools/tool.js";
import { stageFor, testRefusals } from "./keyed.js";
import { argumentsFrom, type Suite } from "./suite.js";

export function testDelete(tool: DeleteTool, suite: Suite): boolean {
  const stage = stageFor(tool, suite);
  if (!stage) return false;
  const { target, others } = stage;
  const args = argumentsFrom([...tool.key, ...(tool.version ? [tool.version] : [])], target.values);
  suite.test(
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
  suite.boundaries(args, [target]);
  return true;
}
