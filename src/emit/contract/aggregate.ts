import { fieldOf } from "../../model/paths.js";
import type { AggregateTool } from "../../model/tools/tool.js";
import { compare } from "../../runtime/values/compare.js";
import { callWith, Code, literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsOf, conditionsOf, filterCase, requiredOperands } from "./filter-cases.js";
import { expectedMetrics } from "./metrics.js";

export function testAggregate(tool: AggregateTool, suite: EntitySuite): boolean {
  const { samples } = suite;
  const required = requiredOperands(tool, samples);
  const pool = samples.matching(conditionsOf(tool, required)).slice(0, 3);
  if (pool.length === 0) return false;
  const base = argumentsOf(required);
  const expectRows = (args: object, items: object[]) =>
    suite.expect(suite.callCode("all", { ...base, ...args }), "toEqual", literal(items));
  const fieldAt = (path: string) => fieldOf(tool.entity.table, path);
  const valuesAt = (path: string) =>
    pool
      .map(({ values }) => samples.valueAt(values, path))
      .filter((value) => value !== undefined)
      .sort((a, b) => compare(fieldAt(path), a, b));

  suite.declare(`const saveAll = async () => {\n${suite.save(...pool)};\n};`);
  suite.testOnEachClient(
    "counts the records",
    "await saveAll()",
    expectRows({}, [{ count: pool.length }]),
  );
  suite.addCases(
    tool.groups.map((path) => {
      const values = valuesAt(path);
      const groups = [...new Set(values)];
      const counts = groups.map((value) => values.filter((it) => it === value).length);
      // Records without a value form the last group, which has only a count.
      if (values.length < pool.length) counts.push(pool.length - values.length);
      const call = suite.callCode("all", { ...base, group_by: [new Code("path")] });
      suite.declare(`const expectGroups = async (path: string, values: unknown[], counts: number[]) => {
        const rows = counts.map((count, at) => ({ [path]: values[at], count }));
        await saveAll();
        ${suite.expect(call, "toEqual", "rows")};
      };`);
      return [`groups by ${path}`, callWith("expectGroups", [path, groups, counts])];
    }),
  );
  const metricTests = tool.metricPaths.map((path) => {
    const expected = expectedMetrics(fieldAt(path), valuesAt(path));
    return `${callWith("server.testMetrics", [tool.name, path, expected, new Code("saveAll")], base)};`;
  });
  if (metricTests.length > 0) suite.add(metricTests.join("\n"));
  suite.addCases(
    tool.filters.flatMap((filter) => {
      const it = filterCase(tool, filter, samples, required);
      if (!it) return [];
      const check = suite.expect(
        suite.callCode("all", new Code("args")),
        "toEqual",
        "[{ count: 1 }]",
      );
      const type = suite.recordType();
      suite.declare(
        `const expectOne = async (found: ${type}, missed: ${type}, args: Record<string, unknown>) => {\nawait ${suite.use("save")}(found, missed);\n${check};\n};`,
      );
      const call = `expectOne(${suite.record(it.found)}, ${suite.record(it.missed)}, ${literal(it.args)})`;
      return [[`filters by ${filter.name}`, call]];
    }),
  );
  suite.testBoundaries(tool, base);
  return true;
}
