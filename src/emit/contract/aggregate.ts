import { fieldOf } from "../../model/paths.js";
import type { AggregateTool } from "../../model/tools/tool.js";
import { metricKinds } from "../../runtime/tools/arg.js";
import { compare } from "../../runtime/values/compare.js";
import { sumOf } from "../../runtime/values/decimal.js";
import { textOf } from "../../runtime/values/json.js";
import { totalOf } from "../../runtime/values/sum.js";
import { literal, stringLiteral } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsOf, conditionsOf, filterCase, requiredOperands } from "./filter-cases.js";

export function testAggregate(tool: AggregateTool, suite: EntitySuite): boolean {
  const { samples } = suite;
  const required = requiredOperands(tool, samples);
  const pool = samples.within(conditionsOf(tool, required)).slice(0, 3);
  if (pool.length === 0) return false;
  const base = argumentsOf(required);
  const gives = (args: object, items: object[]) =>
    suite.expect(suite.ask("all", { ...base, ...args }), "toEqual", literal(items));
  const fieldAt = (path: string) => fieldOf(tool.entity.table.fields, path);
  const valuesAt = (path: string) =>
    pool
      .map(({ values }) => samples.valueAt(values, path))
      .filter((value) => value !== undefined)
      .sort((a, b) => compare(fieldAt(path), a, b));

  suite.testOnEachClient(
    "counts the records",
    suite.save(...pool),
    gives({}, [{ count: pool.length }]),
  );
  for (const path of tool.groups) {
    const values = valuesAt(path);
    const groups = [...new Set(values)].map((value) => ({
      [path]: value,
      count: values.filter((it) => it === value).length,
    }));
    suite.test(
      `groups by ${path}`,
      suite.save(...pool),
      gives({ group_by: [path] }, [
        ...groups,
        ...(values.length < pool.length ? [{ count: pool.length - values.length }] : []),
      ]),
    );
  }
  for (const path of tool.measured) {
    const [values, field] = [valuesAt(path), fieldAt(path)];
    const sum = values.map(textOf).reduce(sumOf, "0");
    const summaries =
      values.length === 0
        ? []
        : [
            totalOf(field, sum),
            totalOf(field, sum, BigInt(values.length)),
            values[0],
            values.at(-1),
          ];
    const metrics = metricKinds.map((kind) => `${kind}_${path}`);
    suite.test(
      `measures ${path}`,
      suite.save(...pool),
      gives({ metrics }, [Object.fromEntries(summaries.map((value, at) => [metrics[at], value]))]),
    );
  }
  const filtering = tool.filters.flatMap((filter) => {
    const it = filterCase(tool, filter, samples, required);
    return it
      ? [
          `[${stringLiteral(filter.name)}, ${literal(it.args)}, () => ${suite.save(it.found, it.missed).replace("await ", "")}]`,
        ]
      : [];
  });
  if (filtering.length > 0) {
    const check = suite.expect(
      `await server.all(${stringLiteral(tool.name)}, args)`,
      "toEqual",
      "[{ count: 1 }]",
    );
    suite.add(
      `${suite.file.value("vitest", "test")}.for([${filtering.join(", ")}] as const)("filters by %s", async ([, args, arrange]) => {\nawait arrange();\n${check};\n});`,
    );
  }
  suite.boundaries(tool, base);
  return true;
}
