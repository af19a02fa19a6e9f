import { fieldOf } from "../../model/paths.js";
import type { GetTool } from "../../model/tools/tool.js";
import { literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { fixtureFor, testKeyErrors } from "./keyed-tools.js";
import { itemsOf } from "./oracle.js";
import { argumentsFrom } from "./record-arguments.js";

export function testGet(tool: GetTool, suite: EntitySuite): boolean {
  const fixture = fixtureFor(tool, suite);
  if (!fixture) return false;
  const { target, others } = fixture;
  const key = argumentsFrom(tool.key, target.values);
  const pictures = (tool.returns ?? [])
    .filter((path) => fieldOf(tool.entity.table, path).type === "image")
    .flatMap((path) => itemsOf(suite.samples.valueAt(target.values, path)));
  suite.testOnEachClient(
    "returns the record",
    suite.save(...others, target),
    suite.expect(suite.callCode("call", key), "toEqual", suite.shown(suite.record(target))),
    ...(pictures.length > 0 ? [suite.expect("server.images", "toEqual", literal(pictures))] : []),
  );
  testKeyErrors(tool, suite, fixture);
  suite.testBoundaries(tool, key, [target]);
  return true;
}
