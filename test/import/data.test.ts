import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { CannotRunError } from "../../src/diagnostics/diagnostic.js";
import { importData } from "../../src/import/data/data.js";
import { compile } from "../support/compile.js";
import { loadedBy } from "../support/data-files.js";
import { importInto } from "../support/import.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

async function imported(name, content, { warnings, ...options } = {}) {
  const text = typeof content === "string" || content instanceof Uint8Array;
  const project = new Project({ [`data/${name}`]: text ? content : JSON.stringify(content) });
  const result = await importInto(project, importData, `data/${name}`, options);
  const spec = parse(result.yaml);
  const loaded = loadedBy(project, warnings);
  const [records] = Object.values(loaded);
  return { ...result, project, spec, loaded, records, entity: Object.values(spec.entities)[0] };
}

async function served(...args) {
  const result = await imported(...args);
  return { ...result, server: await serve(await result.project.generate(), "s") };
}

const table = (header, rows) => `${[header, ...rows].join("\n")}\n`;
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

describe("types", () => {
  test.each([
    ["count", "1|-2|30", "integer"],
    ["count", "1||3", "integer?"],
    ["count", "1|N/A|3", "integer?"],
    ["count", '"1,234"|56', "integer"],
    ["price", "1.10|2|2.5", "number"],
    ["price", "5.0|6.0", "number"],
    ["user_id", "5.0|6.0", "integer"],
    ["mass", "1e3|2.5E-4", "number"],
    ["rate", "0.1234567890123456789012|1", "decimal"],
    ["place", "00501|10022", "string"],
    ["zip", "10022|27713", "string"],
    ["contact", "+14155550123|+442071838750", "string"],
    ["phone", "4155550123|2125550188", "string"],
    ["mobile", "120|4500", "integer"],
    ["tweet", "12345678901234567890|1", "string"],
    ["version", "1.10|2.0", "string"],
    ["python", "3.1|3.9|3.10", "string"],
    ["host", "192.168.100.200|172.116.254.101", "string"],
    ["paid", "TRUE|false", "boolean"],
    ["paid", "Y|N", "boolean"],
    ["sex", "F|F", "string"],
    ["country", "NO|NO", "string"],
    ["level", "0|1", "integer"],
    ["is_open", "0|1", "boolean"],
    ["day", "13/04/2026|03/04/2026", "date"],
    ["day", "2026-02-30|2026-03-01", "string"],
    ["at", "2026-03-01T00:00:00+05:00|2026-03-02T00:00:00Z", "datetime"],
    ["at", "2026-03-01 09:30|2026-03-02", { type: "datetime", zone: false }],
    ["mail", "a@example.com|b@example.com", "email"],
    ["page", "https://example.com/a|", "url?"],
    ["note", `${"word ".repeat(60)}|a`, "text"],
    ["state", "open|done|".repeat(5) + "open", { enum: ["done", "open"] }],
    ["state", "open|done", "string"],
    ["token", "abc|def|".repeat(5) + "abc", { type: "string", hidden: true }],
    ["sizes", '"[1, 2]"|[]', { type: "integer", list: true }],
    ["tags", "spa; gym|pool", { type: "string", list: true }],
    ["author", '"Lee, Ann"|"Wu, Di"', "string"],
    ["remark", "[redacted]|[none]", "string"],
    ["size", '"{""w"": 1}"|"{""w"": 2}"', { fields: { w: "integer" } }],
    ["empty", "|", "string?"],
  ])("the column %s of %s", async (name, cells, field) => {
    const rows = cells.split("|").map((cell, at) => `${at},${cell}`);
    expect((await imported("t.csv", table(`id,${name}`, rows))).entity.fields[name]).toEqual(field);
  });

  test("the last row counts as much as the first", async () => {
    const rows = [...times(3000, (at) => `${at},${at},x`), "3000,A7,"];
    expect((await imported("t.csv", table("id,a,b", rows))).entity.fields).toEqual({
      id: "integer",
      a: "string",
      b: "string?",
    });
  });

  test("what could be read two ways stays text, with a note", async () => {
    const { entity, omissions } = await imported("t.csv", "id;day;sum\n1;03/04/2026;1.234\n");
    expect(entity.fields).toMatchObject({ day: "string", sum: "string" });
    expect(omissions).toEqual([
      expect.stringMatching(/^`day` is served as text. On line 2, .* day or the month first/),
      expect.stringMatching(/^`sum` is served as text. On line 2, .* could be 1234 or 1.234/),
    ]);
  });

  test("the cell that keeps a column from being numbers is named", async () => {
    const rows = ["1,$5", "2,$6.50", "#DIV/0!,$7", "4,$8"];
    expect((await imported("t.csv", table("rate,price", rows))).omissions).toEqual([
      expect.stringMatching(/^`rate` is served as text. On line 4, "#DIV\/0!" is not a number/),
      expect.stringMatching(/^`price` is served as text. On line 2, "\$5" has a unit/),
    ]);
  });

  test("numbers in quotes, or beside a word, get a note unless they are identifiers", async () => {
    const records = times(3, (at) => ({
      id: String(at),
      price: `${at}.5`,
      stock: at === 1 ? "n/a" : at,
      zip: `1002${at}`,
    }));
    const { entity, omissions } = await imported("t.json", records);
    expect(entity.fields).toMatchObject({ price: "string", stock: "string", zip: "string" });
    expect(omissions).toEqual([
      '`price` is served as text. On line 1, the number "0.5" is in quotes.',
      '`stock` is served as text. On line 1, "n/a" is not written as a number, though others are.',
    ]);
  });

  test("a spreadsheet's count of days stays a number, with a note", async () => {
    const rows = ["1,45321,45321,3", "2,45400,45400,4"];
    const { entity, omissions } = await imported("t.csv", table("id,Order Date,pay,day", rows));
    expect(entity.fields.order_date).toMatchObject({ type: "integer" });
    expect(omissions).toEqual([
      expect.stringMatching(/^`order_date` is served as a number, but "45321" looks like/),
    ]);
  });

  test("objects whose names are data, or too many for fields, are json", async () => {
    const many = Object.fromEntries(times(600, (at) => [`p${at}`, 1]));
    const sparse = await imported(
      "t.json",
      times(30, (at) => ({ by: { [`user${at}`]: 1 } })),
    );
    expect(sparse.entity.fields).toEqual({ by: "json" });
    const wide = await imported("t.json", [{ a: many, b: many }]);
    expect(wide.records).toEqual([{ id: 1, a: many, b: many }]);
  });

  test("a line inside a quoted TSV cell may start with a quote", async () => {
    const { records } = await imported("t.tsv", 'id\tnote\n1\t"She said:\n""no"""\n');
    expect(records).toEqual([{ id: 1, note: 'She said:\n"no"' }]);
  });

  test("one column's decimal comma settles another's", async () => {
    const { records } = await imported("items.csv", "id;sum;rate\n1;1.234;0,5\n");
    expect(records).toEqual([{ id: 1, sum: 1234, rate: 0.5 }]);
  });

  test("JSON and YAML keep what their own types say", async () => {
    const { records } = await imported(
      "items.yaml",
      "- { id: 1, n: '12', zip: 00501, version: 1.10, any: [1, [2]], parts: [{ a: 1 }, { b: x }] }\n",
    );
    expect(records[0]).toEqual({
      id: 1,
      n: "12",
      zip: "00501",
      version: "1.10",
      any: [1, [2]],
      parts: [{ a: 1 }, { b: "x" }],
    });
  });

  test("a value that cannot be kept is left out, with a note", async () => {
    const { entity, omissions } = await imported(
      "t.json",
      '[{"a":1,"b":[[12345678901234567891]]}]',
      { warnings: ['"b" is not a field, so it is not loaded'] },
    );
    expect(entity.fields).toEqual({ a: "integer" });
    expect(omissions).toEqual([expect.stringMatching(/^`b` is not served: 1234/)]);
  });
});

describe("names", () => {
  test("any header gives a valid field, and stays in `column`", async () => {
    const { entity, server } = await served(
      "Price List.csv",
      ",Unit Price,rate: %,Зарплата,unit_price,n,N,constructor,2024\na,1,2,3,4,5,6,7,8\n",
    );
    expect(entity.data).toBe("../data/Price List.csv");
    expect(entity.fields).toMatchObject({
      unit_price_2: { column: "Unit Price" },
      rate_percent: { column: "rate: %" },
      zarplata: { column: "Зарплата" },
    });
    expect(await server.all("search_price_lists")).toEqual([
      {
        unnamed: "a",
        unit_price_2: 1,
        rate_percent: 2,
        zarplata: 3,
        unit_price: 4,
        n: 5,
        N: 6,
        constructor_2: 7,
        field_2024: 8,
      },
    ]);
  });

  test.each([
    ["a title", "Report,,\n,,\nid,name,age\n1,Ann,30\n", 3],
    ["notes with commas", "Sales, by region\nid,name,age\n1,Ann,30\n2,Bo,31\n", 2],
    ["a separator line", "sep=;\nid;name;age\n1;Ann, Lee;30\n", 2],
  ])("the header is found below %s", async (_, text, line) => {
    const { entity, omissions } = await imported("t.csv", text);
    expect(Object.keys(entity.fields)).toEqual(["id", "name", "age"]);
    expect(omissions).toEqual([`The text above the header on line ${line} is not served.`]);
  });
});

describe("keys", () => {
  const days = (at) => `2026-01-${10 + (at % 15)}`;
  test.each([
    ["name,id", (at) => `n${at},${at}`, undefined],
    ["customer_id,OrderID", (at) => `${at},${at}`, "order_id"],
    ["total,customer_id", (at) => `${at},${at}`, undefined],
    ["at,total", (at) => `${days(at)} ${at % 2}:00,1`, "at"],
    ["city,date,total", (at) => `${at < 15 ? "Oslo" : "Rome"},${days(at)},1`, ["city", "date"]],
    ["id,total", (at) => `${at % 7},${at}`, "row_number"],
    ["token,total", (at) => `t${at},1`, undefined],
  ])("of %s", async (header, row, key) => {
    const { entity, records } = await imported("orders.csv", table(header, times(30, row)));
    expect(entity.key).toEqual(key);
    expect(records).toHaveLength(30);
  });
});

describe("shapes", () => {
  test("a wrapped list is named after the file, and the rest is noted", async () => {
    const { loaded, omissions } = await imported("pets.json", { total: 1, data: [{ id: 7 }] });
    expect(loaded).toEqual({ pet: [{ id: 7 }] });
    expect(omissions).toEqual([
      "Only lists of records are served, so these are left out: `total`.",
    ]);
  });

  test("each of several lists is an entity", async () => {
    const file = { Books: [{ id: 1 }], authors: [{ id: "a" }], books: ["x"] };
    const { loaded } = await imported("db.json", file);
    expect(loaded).toEqual({ book: [{ id: 1 }], author: [{ id: "a" }] });
    const one = await imported("db.json", file, { only: ["books"] });
    expect(one.loaded).toEqual({ book: [{ id: 1 }] });
  });

  test.each([
    [
      { Oslo: { "2026-03-01": { low: 1 } }, Rome: { "2026-03-02": { low: 9 } } },
      { group: "Oslo", date: "2026-03-01", low: 1 },
    ],
    [{ a: { Slug: "a", n: 1 } }, { slug: "a", n: 1 }],
    [{ a: { Key: "other" } }, { key_2: "a", key: "other" }],
    [
      { ann: { home: { zip: "1" }, job: { pay: 2 } } },
      { key: "ann", home: { zip: "1" }, job: { pay: 2 } },
    ],
  ])("objects nested by key: %j", async (file, first) => {
    const { records } = await imported("items.json", file);
    expect(records[0]).toEqual(first);
  });
});

describe("tools", () => {
  test("read the file itself, and aggregate once there is more than a page", async () => {
    const rows = times(21, (at) => `${at},5`);
    const few = await imported("sales.csv", table("id,total", rows.slice(1)));
    expect([few.spec.storage, few.entity.tools, few.steps]).toEqual(["file", undefined, []]);
    const many = await served("sales.csv", table("id,total", rows));
    expect(await many.server.all("aggregate_sales", { metrics: ["sum_total"] })).toMatchObject([
      { sum_total: 105 },
    ]);
  });

  test("write to a JSON file in its own spelling", async () => {
    const file = '[{ "ID": 4, "Unit Price": 2.5 }]';
    const { project, entity, steps } = await imported("items.json", file, { write: true });
    expect(entity.tools).toBe("crud");
    expect(steps).toEqual([expect.stringContaining("Writes change `items.json` itself")]);
    const server = await serve(await project.generate(), "s", { storage: "file" });
    await server.call("create_item", { unit_price: 3 });
    expect(JSON.parse(project.read("data/items.json"))[1]).toEqual({ ID: 5, "Unit Price": 3 });
  });

  test("write a CSV's records to SQLite, and take values that the file lacks", async () => {
    const rows = times(12, (at) => (at % 2 ? "Oslo,a;b" : "Rome,a"));
    const { yaml, spec, steps } = await imported("t.csv", table("city,tags", rows), {
      write: true,
    });
    expect(spec.storage).toBe("sqlite");
    expect(steps).toEqual([expect.stringContaining("copies `t.csv` into SQLite")]);
    expect(spec.entities.t.fields).toEqual({
      city: "string",
      tags: { type: "string", list: true },
    });
    const { findings, tools } = await compile(yaml, { "data/t.csv": table("city,tags", rows) });
    expect(findings).toEqual([]);
    expect(Object.keys(tools)).toHaveLength(5);
  });
});

test.each([
  ["t.csv", "<!DOCTYPE html>\n<html>", /^t.csv:1: the file is HTML/],
  ["t.csv", Buffer.from("504b0304140000", "hex"), /^t.csv:1: the file is a workbook/],
  ["t.xlsx", Buffer.from("504b0304140000", "hex"), /^t.xlsx: the workbook is damaged/],
  ["t.csv", Buffer.from("d0cf11e0a1b11ae100", "hex"), /^t.csv:1: the file is an .xls/],
  ["t.csv", Buffer.from("1f8b0800", "hex"), /^t.csv:1: the file is compressed/],
  ["t.csv", Buffer.from("a,b\n1,caf\xe9\n", "latin1"), /^t.csv:2: the file is not UTF-8/],
  ["t.csv", " \n", /^t.csv:1: the file is empty/],
  ["t.csv", "a,b\n", /no records/],
  ["t.csv", '[{"a":1}]', /holds one JSON document/],
  ["t.csv", "1,Ann,2.5\n2,Bo,3\n", /^t.csv:1: this row holds values/],
  ["t.csv", "a,b,a\n1,2,3\n", /^t.csv:1: two columns are called "a"/],
  ["t.csv", "a,b\n1,2\n3,4,5\n", /^t.csv:3: this row has 3 cells/],
  ["t.csv", "id,name\n1,Lee, Ann\n2,Wu, Di\n", /^t.csv:2: this row has 3 cells/],
  ["t.csv", 'a,b\n1,"2\n', /^t.csv:2: a quote opens/],
  ["t.json", '{"a":1}\n{"a":2}\n', /holds JSON Lines/],
  ["t.jsonl", '[\n{"a":1}\n]', /holds one JSON document/],
  ["t.json", '[\n{"a":1}\n{"a":2}]', /^t.json:3: this is not valid JSON/],
  ["t.json", "[\n1, 2]", /^t.json:2: expected a record, as an object, but found a number/],
  ["t.json", "[{}]", /have 0 fields/],
  ["t.json", "[]", /no records/],
  ["t.yaml", "just words", /holds one value/],
  ["t.yaml", "\nname: x\n", /^t.yaml:2: "name" holds no records/],
  ["t.txt", "a,b\n1,2\n", /format of `t.txt` is not known/],
])("%s is refused: %#", async (name, content, message) => {
  const error = await imported(name, content).catch((it) => it);
  expect(error).toBeInstanceOf(CannotRunError);
  expect(error.message).toMatch(message);
});
