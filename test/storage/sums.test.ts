import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { decimalKey, addDecimals } from "../../src/runtime/values/decimal.js";
import { Sum } from "../../src/runtime/values/sum.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open } from "../support/server.js";
import { ownedDatabase } from "../support/unmanaged.js";

const spec = (name, storage) => `
mcpgen: 1
name: ${name}
storage: ${storage}
entities:
  reading:
    tools: [aggregate]
    fields: { batch: integer, value: number }
`;

let project;
beforeAll(async () => {
  project = await new Project({
    "specs/a.yaml": spec("managed", `[${databases.join()}]`),
    "specs/b.yaml": spec(
      "unmanaged",
      `{ type: [${databases.join()}], path: old.db, managed: false }`,
    ),
  }).generate();
});

const batches = [
  [
    [1234567890123.25, ...Array.from({ length: 20 }, () => 0.25)],
    1234567890128.25,
    58788947148.96429,
  ],
  [[0.1, 0.2], 0.3, 0.15],
  [[1e20, 1, -1e20], 1, 1 / 3],
  [[0.30000000000000004, 0], 0.30000000000000004, 0.15000000000000002],
  [[1e-300, 2e-300], 3e-300, 1.5e-300],
  [[1e308, 1e308], `2${"0".repeat(308)}`, 1e308],
];

test.for([
  ["managed", "memory"],
  ...databases.flatMap((it) => [
    ["managed", it],
    ["unmanaged", it],
  ]),
])("sums and means of numbers are exact: %s, %s", async ([name, storage]) => {
  const rows = batches.flatMap(([values], batch) => values.map((value) => ({ batch, value })));
  const table = `create table readings (id integer primary key, batch integer, value float8);
    insert into readings values ${rows.map(({ batch, value }, id) => `(${id}, ${batch}, ${value})`).join()}`;
  const options =
    name === "managed" ? await freshStore(storage) : (await ownedDatabase(storage, table)).options;
  const { readings } = (await open(project, name, options)).backend.store;
  for (const row of name === "managed" ? rows : []) await readings.create(row);
  const { items } = await readings.aggregate({
    groupBy: ["batch"],
    metrics: ["sum_value", "avg_value"],
  });
  expect(items).toEqual(
    batches.map(([, sum, mean], batch) => ({ batch, sum_value: sum, avg_value: mean })),
  );
});

test("the quick way of adding gives what adding numerals does", () => {
  const values = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -1e15, max: 1e15 }).map((it) => it / 1e6),
    fc.constant(999999999.999999),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n }),
  );
  fc.assert(
    fc.property(fc.array(values, { minLength: 1, maxLength: 40, size: "max" }), (list) => {
      const sum = new Sum();
      for (const value of list) sum.add(value);
      expect(decimalKey(sum.numeral())).toBe(decimalKey(list.map(String).reduce(addDecimals, "0")));
    }),
    { seed: 1 },
  );
});
