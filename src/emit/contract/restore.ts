import type { RestoreTool } from "../../model/tools/tool.js";
import { literal } from "../text.js";
import type { EntitySuite, ExpectedRecord } from "./entity-suite.js";
import { fixtureFor } from "./keyed-tools.js";
import { argumentsFrom } from "./record-arguments.js";
import type { RoleScope } from "./roles/scope.js";
import type { Sample } from "./samples.js";

function saveDeleted(suite: EntitySuite, sample: Sample): string[] {
  const key = suite.entity.table.key.map((name) => [name, sample.values[name]]);
  return [
    suite.save(sample),
    `await ${suite.repository}.delete(${literal(Object.fromEntries(key))})`,
  ];
}

/** The delete and the restore each count as a change. */
function afterRestore({ entity }: EntitySuite, sample: Sample): ExpectedRecord {
  const stamped = Object.entries(entity.table.fields).filter(
    ([, { auto }]) => auto === "updated" || auto === "version",
  );
  return { ...sample, generated: stamped.map(([name]) => name) };
}

export function testRestore(tool: RestoreTool, suite: EntitySuite): boolean {
  const { target } = fixtureFor(tool, suite) ?? {};
  if (!target) return false;
  const key = argumentsFrom(tool.key, target.values);
  suite.testOnEachClient(
    "brings the record back",
    ...saveDeleted(suite, target),
    ...suite.expectWrite(key, afterRestore(suite, target)),
  );
  suite.test("reports a missing record as not_found", suite.expectFailure(key, "not_found"));
  suite.test(
    "refuses a record that is not deleted",
    suite.save(target),
    suite.expectFailure(key, "conflict"),
  );
  suite.testBoundaries(tool, key, [], () => false);
  return true;
}

export function testRestoreAsRole(tool: RestoreTool, suite: EntitySuite, scope: RoleScope): void {
  const keyOf = ({ values }: Sample) => argumentsFrom(tool.key, values);
  const target = scope.inside(tool.where, tool.key);
  if (target && scope.canReadReferences(target.values))
    suite.test(
      "brings a record back",
      ...saveDeleted(suite, target),
      ...suite.expectWrite(keyOf(target), afterRestore(suite, target)),
    );
  for (const { path, sample } of scope.outside(tool.where, tool.key))
    suite.test(
      `cannot restore a record with a different ${path}`,
      ...saveDeleted(suite, sample),
      suite.expectFailure(keyOf(sample), "not_found"),
      suite.expectStored(),
    );
}
