import { expect, test } from "vitest";
import { compile, head } from "../support/compile.js";

/** `fields` and `relations` are the order's, on lines 7 and 9. `tool` is on line 17. */
const spec = ({
  fields = "note: string",
  relations = "lines: line.order_id",
  tool = "{ get: order }",
}) => `${head}entities:
  order:
    fields:
      placed_on: date
      ${fields}
    relations:
      ${relations}
  line:
    fields: { order_id: { ref: order }, item_id: { ref: item }, quantity: integer, cost: { type: decimal, hidden: true, optional: true } }
    relations: { parts: part.line_id }
  item: { fields: { name: string }, relations: { lines: line.item_id } }
  part: { fields: { line_id: { ref: line }, name: string } }

tools:
  t: ${tool}
`;

const computed = (text) => ({ fields: `x: { computed: "${text}" }` });

test.for([
  [
    { relations: "lines: line.quantity" },
    "9:19 unusable-field: `line.quantity` is not a reference; did you mean `line.order_id`?",
  ],
  [
    { relations: "lines: line.item_id" },
    "9:19 unusable-field: `line.item_id` refers to `item`, and not to `order`; did you mean `line.order_id`?",
  ],
  [
    { relations: "lines: line.order" },
    "9:19 unknown-name: `line` stores no field `order`; did you mean `line.order_id`?",
  ],
  [
    { relations: "lines: lines.order_id" },
    "9:14 unknown-name: unknown entity `lines`; did you mean `line`?",
  ],
  [
    { relations: "lines: line" },
    "9:14 invalid-value: a relation names an entity and its field; did you mean `line.order_id`?",
  ],
  [
    { relations: "items: item.name" },
    "9:19 unusable-field: `item.name` is not a reference; give `item` a field with `ref: order`",
  ],
  [
    { relations: "items: { from: line.order_id, through: quantity }" },
    "9:46 unusable-field: `quantity` is not a reference; did you mean `item_id`?",
  ],
  [
    { relations: "items: { from: line.order_id, through: order_id }" },
    "9:46 unusable-field: `order_id` is the reference that `from` names; did you mean `item_id`?",
  ],
  [
    { relations: "items: { from: line.order_id, through: item_id, sort: quantity }" },
    "9:61 unknown-name: unknown field `quantity`; expected `id` or `name`",
  ],
  [
    { relations: "note: line.order_id" },
    "9:7 duplicate-name: a path that starts with `note` could mean two things; rename one",
  ],
  [
    { relations: "lines: { from: line.order_id, where: { order.lines: null } }" },
    "9:46 invalid-field: `order.lines` depends on itself: order.lines → order.lines; make one of them read stored fields instead",
  ],
  [
    { fields: "a: { computed: b + 1 }\n      b: { computed: 2 * a }" },
    "8:26 invalid-sql: `order.a` depends on itself: order.a → order.b → order.a; make one of them read stored fields instead",
  ],
  [
    {
      fields: "x: { computed: count(lines) }",
      relations: "lines: { from: line.order_id, sort: order.x }",
    },
    "9:43 invalid-field: `order.x` depends on itself: order.x → order.lines → order.x; make one of them read stored fields instead",
  ],
  [
    computed("x + 1"),
    "7:23 invalid-sql: `order.x` depends on itself: order.x → order.x; make one of them read stored fields instead",
  ],
  [
    computed("placed_on + 'a'::text"),
    "7:33 invalid-sql: + does not take (date, text); it takes (date, integer), (integer, date), (date, time), (time, date), (date, interval), (interval, date); cast with x::type",
  ],
  [
    computed("sum(lines.quantty)"),
    "7:27 invalid-sql: there is no field lines.quantty; did you mean lines.quantity or lines?",
  ],
  [computed("placed_at"), "7:23 invalid-sql: there is no field placed_at; did you mean placed_on?"],
  [
    computed("lines.quantity * 2"),
    "7:23 invalid-sql: lines.quantity has a value for each child; write an aggregate, such as max(lines.quantity)",
  ],
  [
    computed("sum(lines)"),
    "7:27 invalid-sql: lines is a relation; write count(lines), or name a field of its records",
  ],
  [
    computed("count(*)"),
    "7:23 invalid-sql: an aggregate runs over a relation; name one in it, as in count(lines)",
  ],
  [
    computed("sum(sum(lines.quantity))"),
    "7:27 invalid-sql: an aggregate cannot stand in an aggregate; give the children a computed field",
  ],
  [
    computed("(select 1)"),
    "7:23 invalid-sql: an expression has no subqueries; declare a relation, and write an aggregate over it",
  ],
  [
    computed("1 from lines"),
    "7:23 invalid-sql: this is not one expression; an operator may be missing, and no clause may follow it",
  ],
  [
    computed("now() - placed_on"),
    "7:23 invalid-sql: a field cannot hold an interval; for a number of hours, write extract(epoch from a - b) / 3600",
  ],
  [
    computed("ifnull(id, 1)"),
    "7:23 invalid-sql: there is no function ifnull; write coalesce(x, y)",
  ],
  [computed("id +"), "7:26 invalid-sql: syntax error at end of input; the syntax is PostgreSQL's"],
  [
    computed("1 / 0"),
    "7:23 invalid-sql: division by zero; divide by nullif(x, 0) to get null instead",
  ],
  [
    { fields: "x: { computed: id, type: string, default: a }" },
    "7:26 invalid-field: a computed field cannot have `type`; its type is inferred; to change it, write a cast such as `::integer`",
    "7:40 invalid-field: a computed field cannot have `default`; nothing is stored or written",
  ],
  [
    { fields: "x: { fields: { y: { computed: id } } }" },
    "7:27 invalid-field: only a whole field of an entity can be computed",
  ],
  [
    { fields: 'x: { computed: "sum(lines.cost)" }', tool: "{ get: order, returns: [x] }" },
    "17:30 unusable-field: `x` is hidden from callers, as it reads the hidden `lines.cost`",
  ],
  [
    { fields: 'x: { computed: "id" }', tool: "{ update: order, fields: [x] }" },
    "17:32 unusable-field: `x` is computed, and only a stored field is allowed here",
  ],
  [
    { tool: "{ get: order, returns: [{ line: [quantity] }] }" },
    "17:32 unknown-name: unknown relation `line`; did you mean `lines`?",
  ],
  [
    { tool: "{ get: order, returns: [{ lines: [quantty] }] }" },
    "17:40 unknown-name: unknown field `lines.quantty`; did you mean `lines.quantity`?",
  ],
  [
    { tool: "{ get: order, returns: [lines.item.lines.order.lines.parts.name] }" },
    "17:30 unusable-field: `lines.item.lines.order.lines.parts.name` leads through more than 3 relations",
  ],
  [
    { tool: "{ search: order, sort: [lines.quantity] }" },
    "17:30 unusable-field: `lines.quantity` leads to many records, but one value is needed here; declare a field such as `{ computed: max(lines.quantity) }`, or start from the children's entity",
  ],
  [
    { tool: "{ search: order, where: { lines: 1 } }" },
    "17:32 unusable-field: `lines` is a relation; name a field of its records, like `lines.id`, or use `missing`",
  ],
  [
    { tool: "{ search: order, filters: [placed_on.month] }" },
    "17:33 unusable-field: `placed_on.month` is a period, which only `groupBy` takes; write `placed_on`",
  ],
  [
    { tool: "{ aggregate: order, groupBy: [placed_on.months] }" },
    "17:36 unknown-name: unknown field `placed_on.months`; did you mean `placed_on.month`?",
  ],
  [
    { tool: "{ aggregate: order, groupBy: [lines] }" },
    "17:36 unusable-field: `lines` leads to many records, but one value is needed here; declare a field such as `{ computed: count(lines) }`, or start from the children's entity",
  ],
  [
    computed("rank() over (order by id)"),
    "7:23 invalid-sql: an expression sees one record, so it has no window; write a report",
  ],
])("%j is reported at its place, with a way forward", async ([parts, ...findings]) => {
  expect((await compile(spec(parts))).findings).toEqual(findings);
});

test("computed fields that multiply in size are refused", async () => {
  const doubled = Array.from(
    { length: 40 },
    (_, at) => `f${at + 1}: { computed: f${at} + f${at} }`,
  );
  const fields = ["f0: integer", ...doubled].join("\n      ");
  expect((await compile(spec({ fields }))).findings).toEqual([
    expect.stringMatching(/^17:\d+ invalid-sql: .* more than 2000 parts/),
  ]);
});
