import { fieldOf } from "../../model/paths.js";
import type { AggregateTool } from "../../model/tools/tool.js";
import { metricKinds } from "../../runtime/tools/arg.js";
import { compare } from "../../runtime/values/compare.js";
import { addDecimals } from "../../runtime/values/decimal.js";
import { textOf } from "../../runtime/values/json.js";
import { totalOf } from "../../runtime/values/sum.js";
import { callWith, Code, literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsOf, conditionsOf, filterCase, requiredOperands } from "./filter-cases.js";

export function testAggregate(tool: AggregateTool, suite: EntitySuite): boolean {
  const { samples } = suite;
  const required = requiredOperands(tool, samples);
  const pool = samples.matching(conditionsOf(tool, required)).slice(0, 3);
  if (pool.length === 0) return false;
  const base = argumentsOf(required);
  const expectRows = (args: object, items: object[]) =>
    suite.expect(suite.callCode("all", { ...base, ...args }), "toEqual", literal(items));
  const fieldAt = (path: string) => fieldOf(tool.entity.table.fields, path);
  const valuesAt = (path: string) =>
    pool
      .map(({ values }) => samples.valueAt(values, path))
      .filter((value) => value !== undefined)
      .sort((a, b) => compare(fieldAt(path), a, b));

  suite.testOnEachClient(
    "counts the records",
    suite.save(...pool),
    expectRows({}, [{ count: pool.length }]),
  );
  const helper = (name: string, parameters: string, args: object, rows: string) => {
    const check = suite.expect(suite.callCode("all", { ...base, ...args }), "toEqual", "rows");
    const body = [rows, suite.save(...pool), check].join(";\n");
    suite.declare(`const ${name} = async (${parameters}) => {\n${body};\n};`);
    return name;
  };
  suite.addCases(
    tool.groups.map((path) => {
      const values = valuesAt(path);
      const groups = [...new Set(values)];
      const counts = groups.map((value) => values.filter((it) => it === value).length);
      // Records without a value form the last group, which has only a count.
      if (values.length < pool.length) counts.push(pool.length - values.length);
      const name = helper(
        "expectGroups",
        "path: string, values: unknown[], counts: number[]",
        { group_by: [new Code("path")] },
        "const rows = counts.map((count, at) => ({ [path]: values[at], count }))",
      );
      return [`groups by ${path}`, callWith(name, [path, groups, counts])];
    }),
  );
  suite.addCases(
    tool.metricPaths.map((path) => {
      const [values, field] = [valuesAt(path), fieldAt(path)];
      const sum = values.map(textOf).reduce(addDecimals, "0");
      const summaries =
        values.length === 0
          ? []
          : [
              totalOf(field, sum),
              totalOf(field, sum, BigInt(values.length)),
              values[0],
              values.at(-1),
            ];
      const name = helper(
        "expectMetrics",
        "path: string, values: unknown[]",
        { metrics: new Code("metrics") },
        `const metrics = ${literal(metricKinds)}.map((kind) => \`\${kind}_\${path}\`);
        const rows = [Object.fromEntries(metrics.map((metric, at) => [metric, values[at]]))]`,
      );
      return [`measures ${path}`, callWith(name, [path, summaries])];
    }),
  );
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
