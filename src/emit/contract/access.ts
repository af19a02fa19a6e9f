import { claimIn } from "../../model/access.js";
import type { Server } from "../../model/model.js";
import type { EntityTool, FixedCondition, Tool } from "../../model/tools/tool.js";
import { hasOneOf } from "../../runtime/access/identity.js";
import type { Values } from "../../runtime/values/json.js";
import { literal, stringLiteral } from "../text.js";
import { argumentsFrom, type EntitySuite } from "./entity-suite.js";
import { itemsOf } from "./oracle.js";
import type { Samples } from "./samples.js";
import type { Suite } from "./suite.js";

function toolsOf(role: string, { views }: Server): Tool[] {
  return views.get(role)?.tools.filter(({ roles }) => hasOneOf(roles, [role])) ?? [];
}

/** One role against every tool. An unknown argument stops each call that is let through, so nothing runs. */
export function testMatrixRow(role: string, server: Server, suite: Suite): Suite {
  const own = toolsOf(role, server).map(({ name }) => name);
  const row = Object.fromEntries(
    server.tools.map(({ name }) => [name, own.includes(name) ? "allowed" : "forbidden"]),
  );
  const permissions = suite.file.runtime("permissions", "testing");
  suite.declare(
    `${suite.file.value("vitest", "beforeEach")}(() => server.actAs(${stringLiteral(role)}));`,
  );
  const surface = `${suite.file.runtime("committedSurface", "testing")}(surface, ${stringLiteral(role)})`;
  suite.testOnEachClient(
    "is told what surface.json says",
    suite.expect("await server.surface()", "toEqual", surface),
  );
  suite.test(
    "may use these tools, and no others",
    `const row = ${literal(row, 1)}`,
    suite.expect(`await ${permissions}(server, Object.keys(row))`, "toEqual", "row"),
  );
  return suite;
}

/** Reads as the role, through the plainest tool that it has for that. */
export function testRule(role: string, server: Server, suite: EntitySuite): boolean {
  const { entity, samples } = suite;
  const { where = [], hide = [] } = entity.table.access?.[role] ?? {};
  const readers = toolsOf(role, server)
    .filter((it) => it.kind === "get")
    .filter((it) => it.entity.name === entity.name && it.where.length === 0);
  const [tool] = readers.sort(
    (a, b) => Number(a.returns !== undefined) - Number(b.returns !== undefined),
  );
  const [first] = samples.all;
  if (!tool || !first || where.length + hide.length === 0) return false;
  const claims: Values = {};
  const conditions = where.map(([path, operator, operand = null]): FixedCondition => {
    const claim = claimIn(operand);
    if (claim === undefined) return [path, operator, operand];
    return [
      path,
      operator,
      (claims[claim] ??= itemsOf(samples.valueAt(first.values, path))[0] ?? null),
    ];
  });
  const [own] = Object.values(claims).includes(null)
    ? []
    : samples
        .within(conditions)
        .filter(({ values }) => tool.key.every(({ path }) => path in values));
  if (!own) return false;
  const acting = (given: Values) => `await server.actAs(${stringLiteral(role)}, ${literal(given)})`;
  const asking = (method: string, values: Values) =>
    `await server.${method}(${stringLiteral(tool.name)}, ${literal(argumentsFrom(tool.key, values))})`;
  const absent = (given: Values, values: Values) =>
    `${acting(given)};\n${suite.expect(asking("failure", values), "toMatch", "/^not_found: /")}`;
  suite.test(
    hide.length > 0
      ? "reads a record of its own, without what is hidden"
      : "reads a record of its own",
    suite.save(own),
    acting(claims),
    `const record = ${asking("call", own.values)}`,
    ...(hide.length > 0
      ? hide.map((name) => suite.expect("record", "not.toHaveProperty", stringLiteral(name)))
      : [suite.expect("record", "not.toEqual", "{}")]),
  );
  for (const { path, sample } of samples
    .outside(conditions)
    .filter((it) => tool.key.every((key) => key.path in it.sample.values)))
    suite.test(
      `does not find a record with another ${path}`,
      suite.save(sample),
      absent(claims, sample.values),
    );
  if (Object.keys(claims).length > 0)
    suite.test("finds nothing without its claims", suite.save(own), absent({}, own.values));
  return true;
}

/** For each claim that a tool writes, a value that its field allows. */
export function sampleClaims(tool: EntityTool, { all }: Samples): Values {
  const set = "set" in tool ? tool.set : [];
  return Object.fromEntries(
    set.flatMap((it) => ("claim" in it ? [[it.claim, all[0]?.values[it.name]]] : [])),
  );
}

/** The same tool for one caller, whose claims are then as good as constants. */
export function withClaims(tool: EntityTool, claims: Values): EntityTool {
  if (!("set" in tool)) return tool;
  return {
    ...tool,
    set: tool.set.map((it) =>
      "claim" in it ? { name: it.name, value: claims[it.claim] ?? null } : it,
    ),
  };
}
