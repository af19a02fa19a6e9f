import type { Server } from "../../../model/model.js";
import { toolsOfKind, traitsOf } from "../../../model/tools/kinds.js";
import type { EntityTool } from "../../../model/tools/tool.js";
import { toolsOfRole } from "../../../model/views.js";
import { isRequired } from "../../../runtime/values/field.js";
import type { Values } from "../../../runtime/values/json.js";
import { callWith } from "../../text.js";
import { sampleClaims, withClaims } from "../claims.js";
import { EntitySuite, type EntityTestContext } from "../entity-suite.js";
import { explorersOf, testExploreAsRole } from "../explore.js";
import { argumentsOf, requiredOperands } from "../filter-cases.js";
import { entityToolTests } from "../kinds.js";
import { argumentsFrom } from "../record-arguments.js";
import { validValue } from "../sample-values.js";
import { hasDerivedRule, storedOnly } from "../stored-only.js";
import { Suite } from "../suite.js";
import { RoleScope } from "./scope.js";

/** Calls each of an entity's tools as one role. */
export function roleSuite(
  role: string,
  server: Server,
  tools: readonly EntityTool[],
  shared: EntityTestContext,
): Suite {
  const { samples } = shared;
  const stored = tools.flatMap((tool) => Object.entries(sampleClaims(tool, samples)));
  // The file of derived values tests a rule that reads one.
  const scope = hasDerivedRule(samples, role)
    ? undefined
    : new RoleScope(role, samples, Object.fromEntries(stored));
  const suite = new Suite(shared.file, `role ${role}`);
  const own = toolsOfRole(role, server);
  for (const tool of tools) {
    const found = own.find(({ name }) => name === tool.name);
    const offered = storedOnly(found?.entity ? found : tool);
    if (!offered) continue;
    if (!found) {
      testForbidden(
        offered,
        new EntitySuite(shared, tool.name, offered.returns, suite).calling(offered),
      );
      continue;
    }
    if (!scope || !canStoreClaims(offered, scope.claims)) continue;
    const asRole = { ...shared, entity: offered.entity, reader: scope };
    const calls = new EntitySuite(asRole, tool.name, offered.returns, suite).calling(offered);
    entityToolTests(offered.kind).testAsRole(withClaims(offered, scope.claims), calls, scope);
  }
  for (const tool of explorersOf(shared.entity, server.tools)) {
    const [offered] = toolsOfKind(own, "explore").filter(({ name }) => name === tool.name);
    const seen = offered?.entities.find(({ name }) => name === shared.entity.name);
    if (offered && scope) testExploreAsRole(tool, seen, shared, suite, scope);
  }
  if (!suite.isEmpty) suite.beforeEach(callWith("server.actAs", [role], scope?.claims));
  return suite;
}

/** One claim may be read through one field and written to another, and no value may suit both. */
function canStoreClaims(tool: EntityTool, claims: Values): boolean {
  return traitsOf(tool).set.every((it) => {
    const field = tool.entity.table.fields[it.name];
    return !("claim" in it) || (field && validValue(field, claims[it.claim]) !== undefined);
  });
}

/** Makes a call that would succeed if the role had the tool and no rule. */
function testForbidden(tool: EntityTool, suite: EntitySuite): void {
  const { samples } = suite;
  const { key, inputFields, filters, writes } = traitsOf(tool);
  const target = samples
    .matching(tool.where)
    .find((it) => key.every(({ path }) => path in it.values));
  const spare = samples.all.at(-1);
  if (!target || !spare) return;
  const required = inputFields.filter(({ field }) => isRequired(field));
  const args = {
    ...argumentsFrom(key, target.values),
    ...argumentsFrom(required.length > 0 ? required : inputFields.slice(0, 1), spare.values),
    ...argumentsOf(requiredOperands({ where: tool.where, filters }, samples)),
  };
  const stored = key.length > 0 ? [target] : [];
  suite.test(
    "is forbidden",
    ...stored.map((it) => suite.save(it)),
    suite.expectFailure(args, "forbidden"),
    ...(writes ? [suite.expectStored(...stored)] : []),
  );
}
