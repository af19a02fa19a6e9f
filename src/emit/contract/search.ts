import type { SearchTool } from "../../model/tools/tool.js";
import { Code, literal, stringLiteral } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import {
  argumentsOf,
  type SearchCase,
  conditionsOf,
  filterCase,
  queryCase,
  requiredOperands,
} from "./filter-cases.js";
import { comparatorFor } from "./oracle.js";
import type { Sample } from "./samples.js";

export function testSearch(tool: SearchTool, suite: EntitySuite): boolean {
  const { samples } = suite;
  const required = requiredOperands(tool, samples);
  const conditions = conditionsOf(tool, required);
  // The default order may be a derived one. Then the test names another, or stores one record.
  const usual = tool.arguments.find(({ name }) => name === "sort")?.field.default;
  const [order] = usual === tool.sorts[0] ? [] : tool.sorts;
  const pool = samples.matching(conditions).slice(0, usual === tool.sorts[0] || order ? 3 : 1);
  const [first] = pool;
  if (!first) return false;
  const base = argumentsOf(required);
  const shown = (record: string) => suite.shown(record, tool.columns);
  const sortedRecords = (sort: string | undefined) => {
    const compare = comparatorFor(samples, sort);
    const sorted = [...pool].sort((a, b) => compare(a.values, b.values));
    return `[${sorted.map((it) => suite.record(it)).join(", ")}]`;
  };

  suite.testOnEachClient(
    "lists the records and counts them",
    suite.save(...pool),
    suite.expect(
      suite.callCode("all", { ...base, ...(order && { sort: order }) }),
      "toEqual",
      suite.allShown(sortedRecords(tool.sorts[0]), tool.columns),
    ),
    suite.expect(
      suite.callCode("page", { ...base, limit: 1 }),
      "toMatchObject",
      literal({ total: pool.length }),
    ),
  );
  const orders = (tool.sorts.length > 0 ? tool.sorts : [undefined]).map(
    (sort) =>
      `{ ${sort === undefined ? "" : `sort: ${stringLiteral(sort)}, `}order: ${sortedRecords(sort)} }`,
  );
  const sort = tool.sorts.length > 0 ? { sort: new Code("sort") } : {};
  const paging = [
    suite.save(...pool),
    suite.expect(
      suite.callCode("all", { ...base, ...sort, limit: 1 }),
      "toEqual",
      suite.allShown("order", tool.columns),
    ),
  ];
  const title = `pages through each record once${tool.sorts.length > 0 ? ", sorted by $sort" : ""}`;
  const parameter = `{ ${[...Object.keys(sort), "order"].join(", ")} }`;
  suite.add(
    `${suite.file.value("vitest", "test")}.for([${orders.join(", ")}])(${stringLiteral(title)}, async (${parameter}) => {\n${paging.join(";\n")};\n});`,
  );

  const cases: [string, SearchCase | undefined][] = [
    ...tool.filters.map((filter): [string, SearchCase | undefined] => [
      `filters by ${filter.name}`,
      filterCase(tool, filter, samples, required),
    ]),
    ...tool.searchPaths.map((path): [string, SearchCase | undefined] => [
      `finds words in ${path}`,
      queryCase(tool, samples, path, pool, required),
    ]),
  ];
  suite.addCases(
    cases.flatMap(([title, it]) => (it ? [[title, expectOnlyCall(suite, it, shown)]] : [])),
  );

  for (const { path, sample } of samples.violating(
    tool.where,
    conditions.slice(tool.where.length),
  )) {
    suite.test(
      `leaves out a record with the wrong ${path}`,
      suite.save(sample),
      suite.expect(suite.callCode("all", base), "toEqual", "[]"),
    );
  }
  testFieldSelection(tool, suite, first, base);
  suite.test(
    "refuses a cursor that it did not issue",
    suite.expect(
      suite.callCode("refused", { ...base, cursor: "made-up" }),
      "toEqual",
      '["cursor"]',
    ),
  );
  suite.testBoundaries(tool, base);
  return true;
}

function expectOnlyCall(
  suite: EntitySuite,
  { args, found, missed }: SearchCase,
  shown: (record: string) => string,
): string {
  const type = suite.recordType();
  const check = suite.expect(
    suite.callCode("all", new Code("args")),
    "toEqual",
    `[${shown("found")}]`,
  );
  suite.declare(
    `const expectOnly = async (found: ${type}, missed: ${type}, args: Record<string, unknown>) => {\nawait ${suite.use("save")}(found, missed);\n${check};\n};`,
  );
  return `expectOnly(${suite.record(found)}, ${suite.record(missed)}, ${literal(args)})`;
}

function testFieldSelection(
  { selectablePaths, columns }: SearchTool,
  suite: EntitySuite,
  sample: Sample,
  base: object,
): void {
  const fields = selectablePaths.filter((path) => !columns.includes(path));
  if (fields.length === 0) return;
  const expected = suite.shownWithFields(suite.record(sample), fields, "fields");
  suite.test(
    "returns the fields that it is asked for",
    `const fields = ${literal(fields)}`,
    suite.save(sample),
    suite.expect(
      suite.callCode("all", { ...base, fields: new Code("fields") }),
      "toEqual",
      `[${expected}]`,
    ),
  );
}
