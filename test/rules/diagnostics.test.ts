import { expect, test } from "vitest";
import { compile, head } from "../support/compile.js";

/** `field` is on line 9, `rule` on line 11, `line` on line 13 and `tool` on line 15. */
const spec = ({
  field = "note: string?",
  rule = "",
  line = "",
  tool = "{ get: order }",
  top = "",
}) => `${head}entities:
  order:
    fields:
      starts: date
      ends: date
      stock: integer
      ${field}
    relations: { lines: line.order_id }
    ${rule}
  line:
    fields: { order_id: { ref: order${line} }, quantity: integer }
tools:
  t: ${tool}
${top}`;

const states = (transitions) =>
  `status: { enum: [new, paid], default: new, transitions: ${transitions} }`;
const soft = { field: "gone: datetime?", rule: "softDelete: gone" };
const setting = (value, rest = "") => ({
  tool: `{ update: order, set: { stock: { expression: "${value}" } }${rest} }`,
});
const amount = ", input: { amount: integer }";

test.for([
  [
    { rule: "checks: [ends > start]" },
    "11:21 invalid-sql: there is no field start; did you mean starts?",
  ],
  [{ rule: "checks: [stock + 1]" }, "11:14 invalid-sql: a check is true or false"],
  [{ rule: "checks: [\"'stock' > ''\"]" }, "11:14 invalid-sql: this check reads no field"],
  [
    { rule: "checks: [lines.quantity > 0]" },
    "11:14 invalid-sql: lines.quantity has a value for each child",
  ],
  [
    { rule: "checks: [stock > 1 and stock < 1]" },
    "11:14 needs-example: no record was found that meets this check",
  ],
  [
    { rule: "noOverlap: [{ from: starts, to: stock }]" },
    "11:37 unusable-field: `stock` is not of the same type as `starts`",
  ],
  [
    { rule: "noOverlap: [{ per: [stok], from: starts, to: ends }]" },
    "11:25 unknown-name: unknown field `stok`; did you mean `stock`?",
  ],
  [
    { rule: "noOverlap: [{ from: note, to: ends }]" },
    "11:25 unusable-field: `note` is not a date, a time or a number",
  ],
  [
    { field: states("{ new: [payd] }") },
    "9:71 unknown-name: unknown choice `payd`; did you mean `paid`?",
  ],
  [
    { field: "note: { type: string, transitions: {} }" },
    "9:29 invalid-field: `transitions` does not apply to the type string",
  ],
  [
    { field: states("{ new: [paid] }"), tool: "{ create: order, set: { status: paid } }" },
    "15:38 invalid-value: the `transitions` of `status` never let `t` store this",
  ],
  [
    { rule: "softDelete: starts" },
    "11:17 unusable-field: `starts` cannot mark a record as deleted",
  ],
  [
    { ...soft, line: ", onDelete: cascade" },
    "13:49 invalid-field: `order` has `softDelete` and `line` has not",
  ],
  [
    { ...soft, tool: "{ update: order, set: { gone: { auto: now } } }" },
    "15:30 unusable-field: `gone` is set only by a delete",
  ],
  [{ tool: "{ restore: order }" }, "15:17 invalid-tool: a deleted `order` is gone for good"],
  [{ tool: "{ upsert: order, by: stock }" }, "15:27 unusable-field: `stock` is not `unique`"],
  [
    { tool: "{ create: order, with: [line] }" },
    "15:30 unknown-name: unknown relation `line`; did you mean `lines`?",
  ],
  [
    { tool: "{ create: order, with: [lines], set: { lines.order_id: 1 } }" },
    "15:45 unusable-field: `order_id` refers to the new record",
  ],
  [
    { tool: "{ search: order, many: 5 }" },
    "15:23 unknown-key: `many` does not apply to a search tool",
  ],
  [{ tool: "{ create: order, many: 5000 }" }, "15:29 invalid-value"],
  [
    { tool: "{ create: order, idempotent: true }", top: "storage: { managed: false, path: a.db }" },
    "15:23 invalid-tool: requests are remembered",
  ],
  [
    { field: "request_id: string", tool: "{ create: order, idempotent: true }" },
    "would have two arguments called `request_id`",
  ],
  [
    setting("stock - :amont", amount),
    "15:60 invalid-sql: there is no input amont; did you mean amount?",
  ],
  [setting("stock - 1", amount), "invalid-tool: the SQL does not use `amount`"],
  [
    { ...setting("risk"), field: "risk: { type: integer, hidden: true, default: 0 }" },
    "unusable-field: `risk` is hidden, and callers could tell its value from `stock`",
  ],
  [
    setting("stock * 1.5"),
    "invalid-sql: `stock` is of the type integer, and this is of the type decimal; write `round(…)::integer`",
  ],
  [
    {
      rule: "checks: [stock >= 0]",
      tool: "{ sql: update orders set stock = -1, writes: true, description: D. }",
    },
    "15:8 invalid-tool: `t` writes to `orders` with SQL",
  ],
  [
    {
      rule: "checks: [count(lines) < 9]",
      tool: "{ sql: 'insert or ignore into main.\"Lines\" select * from lines', writes: true, description: D. }",
    },
    "would go around the rules of `order`",
  ],
  ...[
    "insert ignore orders (stock) values (-1)",
    "replace orders set stock = -1",
    "delete o from orders o",
  ].map((sql) => [
    { rule: "checks: [stock >= 0]", tool: `{ sql: ${sql}, writes: true, description: D. }` },
    "`t` writes to `orders` with SQL",
  ]),
  [
    { ...soft, tool: "{ sql: select id from orders, output: { id: integer }, description: D. }" },
    "15:8 invalid-tool: `t` would also read the deleted records",
  ],
])("%j is reported", async ([parts, finding]) => {
  const { findings } = await compile(spec(parts));
  expect(findings.filter((it) => !/ (?:needs-unit|unreachable)/.test(it))).toEqual([
    expect.stringContaining(finding),
  ]);
});

test("a data file's record that breaks a check is reported at its line", async () => {
  const data = "starts,ends,stock\n2026-01-01,2026-01-02,1\n2026-01-03,2026-01-02,1\n";
  const rule = "checks: [ends > starts]\n    data: o.csv";
  const { findings } = await compile(spec({ rule }), { "specs/o.csv": data });
  expect(findings).toEqual([
    "o.csv:3:1 invalid-data: this record breaks the check `ends > starts`",
  ]);
});

test("an example lets the samples meet a check that no search would", async () => {
  const rule =
    "checks: [\"upper(note) like '%X_Y' and length(note) = 4 and lower(note) = note and note is not null\"]";
  expect((await compile(spec({ rule }))).findings).toEqual([
    expect.stringContaining("give `note` an `example`"),
  ]);
  const field = "note: { type: string, example: axby }";
  expect((await compile(spec({ rule, field }))).findings).toEqual([]);
});

test("a description names only the rules that the tool can break, and no hidden field", async () => {
  const { tools } = await compile(
    spec({
      field: "floor: { type: integer, hidden: true, default: 0 }",
      rule: "checks: [ends > starts, stock >= floor, { rule: stock < floor + 99, message: Too many. }]\n    tools: [create]",
      tool: "{ update: order, fields: [ends] }",
    }),
  );
  expect(tools.create_order.description).toMatch(/ Rules: ends > starts; Too many\.$/);
  expect(tools.t.description).toMatch(/ Rules: ends > starts\.$/);
});
