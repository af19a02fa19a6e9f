import { fieldOf } from "../../../model/paths.js";
import type {
  AggregateTool,
  FilteredTool,
  GetTool,
  SearchTool,
} from "../../../model/tools/tool.js";
import type { Values } from "../../../runtime/values/json.js";
import { callWith, literal, stringLiteral } from "../../text.js";
import type { EntitySuite } from "../entity-suite.js";
import { argumentsOf, conditionsOf, operandsMatching, requiredOperands } from "../filter-cases.js";
import { expectedMetrics } from "../metrics.js";
import { meetsCondition } from "../oracle.js";
import { argumentsFrom } from "../record-arguments.js";
import type { Sample } from "../samples.js";
import type { RoleScope } from "./scope.js";

export function testGetAsRole(tool: GetTool, suite: EntitySuite, scope: RoleScope): void {
  const keyOf = ({ values }: Sample) => argumentsFrom(tool.key, values);
  const inside = scope.inside(tool.where, tool.key);
  if (inside) {
    suite.test(
      "returns what the role may see of a record",
      suite.save(inside),
      suite.expect(
        suite.callCode("call", keyOf(inside)),
        "toEqual",
        suite.shown(suite.record(inside)),
      ),
      ...withoutClaims(scope, () => suite.expectFailure(keyOf(inside), "not_found")),
    );
  }
  for (const { path, sample } of scope.outside(tool.where, tool.key))
    suite.test(
      `does not find a record with a different ${path}`,
      suite.save(sample),
      suite.expectFailure(keyOf(sample), "not_found"),
    );
}

export function testSearchAsRole(tool: SearchTool, suite: EntitySuite, scope: RoleScope): void {
  const fixture = queryFixture(tool, suite, scope);
  if (!fixture) return;
  const expectItems = (args: Values, found: Sample[]) => {
    const items = found.map((it) => suite.shown(suite.record(it), tool.columns));
    return suite.expect(suite.callCode("all", args), "toEqual", `[${items.join(", ")}]`);
  };
  suite.test(
    "lists and counts what the role may see",
    suite.save(...fixture.stored),
    ...fixture.queries.flatMap(({ args, found }) => [
      expectItems(args, found),
      suite.expect(suite.callCode("page", args), "toMatchObject", literal({ total: found.length })),
    ]),
    ...withoutClaims(scope, () => expectItems(fixture.args, [])),
  );
}

export function testAggregateAsRole(
  tool: AggregateTool,
  suite: EntitySuite,
  scope: RoleScope,
): void {
  const fixture = queryFixture(tool, suite, scope);
  if (!fixture) return;
  const expectRow = (args: Values, row: object) =>
    suite.expect(suite.callCode("all", args), "toEqual", literal([row]));
  // A sum shows a leak only if a record outside the rule would add to it.
  const [inside, ...outside] = fixture.stored;
  const sums = tool.metricPaths.flatMap((path) => {
    const value = scope.valueAt(inside.values, path);
    if (value === undefined || !outside.some((it) => suite.samples.valueAt(it.values, path)))
      return [];
    const expected = expectedMetrics(fieldOf(tool.entity.table, path), [value]);
    const call = callWith("await server.metrics", [tool.name, path], fixture.args);
    return [suite.expect(call, "toEqual", literal(expected))];
  });
  suite.test(
    "aggregates only what the role may see",
    suite.save(...fixture.stored),
    ...fixture.queries.map(({ args, found }) => expectRow(args, { count: found.length })),
    ...sums.slice(0, 1),
  );
}

interface QueryFixture {
  /** One record inside the rule, and then those outside it. */
  readonly stored: readonly [Sample, ...Sample[]];
  /** The arguments that find the record inside. */
  readonly args: Values;
  /** Calls that together would find every stored record if there were no rule. */
  readonly queries: readonly { readonly args: Values; readonly found: Sample[] }[];
}

function queryFixture(
  tool: FilteredTool,
  { samples }: EntitySuite,
  scope: RoleScope,
): QueryFixture | undefined {
  const { where, filters } = tool;
  const required = requiredOperands({ filters, where: [...where, ...scope.rule] }, samples);
  const inside = scope.inside(conditionsOf(tool, required));
  if (!inside || filters.some((it) => !it.field.optional && !required.has(it))) return undefined;
  const outside = scope.outside(where, [], [inside]).map(({ sample }) => sample);
  const operands = [
    required,
    ...outside.flatMap((it) => operandsMatching(it, required, samples) ?? []),
  ];
  const queries = operands.map((it) => {
    const isFound = conditionsOf(tool, it).every((one) =>
      meetsCondition(scope, inside.values, one),
    );
    return { args: argumentsOf(it), found: isFound ? [inside] : [] };
  });
  return {
    stored: [inside, ...outside],
    args: argumentsOf(required),
    queries: [...new Map(queries.map((it) => [JSON.stringify(it.args), it])).values()],
  };
}

/** A caller who lacks the claims that the rule uses must find nothing. */
export function withoutClaims(scope: RoleScope, assertion: () => string): string[] {
  if (!scope.ruleReadsClaims) return [];
  return [`await server.actAs(${stringLiteral(scope.role)}, {})`, assertion()];
}
