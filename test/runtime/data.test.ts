import { describe, expect, test } from "vitest";
import { csv } from "../../src/runtime/data/csv.js";
import { positionAt } from "../../src/runtime/data/decode.js";
import { json, jsonLines } from "../../src/runtime/data/json.js";
import { readRecords } from "../../src/runtime/data/records.js";
import { yaml } from "../../src/runtime/data/yaml.js";

const people = {
  entity: "person",
  name: "people",
  key: ["name"],
  fields: {
    name: { type: "string" },
    pay: { type: "number", column: "Monthly Pay" },
    active: { type: "boolean" },
    hired: { type: "date" },
  },
};

const clean = [
  { name: "Иван", pay: 1234.5, active: true, hired: "2026-03-04" },
  { name: "Zoë", pay: 80, active: false, hired: "2025-12-31" },
];

const header = "name,pay,active,hired\n";
const rows = "Иван,1234.5,true,2026-03-04\nZoë,80,false,2025-12-31\n";

function read(content, reader = csv, table = people) {
  const { text, records, errors, warnings } = readRecords(Buffer.from(content), reader, table);
  const lines = (findings) =>
    findings.map(({ at, message }) => `${positionAt(text, at.start).line}: ${message}`);
  return { records, errors: lines(errors), warnings: lines(warnings) };
}

/** The values of a one-column file. */
function column(field, ...cells) {
  const table = { ...people, key: [], fields: { n: { type: "integer" }, value: field } };
  const lines = cells.map((cell, at) => `${at},"${cell.replaceAll('"', '""')}"`);
  const { records, errors } = read(["n,value", ...lines].join("\n"), csv, table);
  return errors.length > 0 ? errors.join("\n") : records.map(({ value }) => value);
}

describe("a file as people save it loads like a clean one", () => {
  test.for([
    ["clean", header + rows],
    ["byte-order mark and CRLF", `\ufeff${(header + rows).replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${header}${rows}`, "utf16le")],
    ["tabs", (header + rows).replaceAll(",", "\t")],
    [
      "semicolons and decimal commas",
      "name;pay;active;hired\nИван;1 234,50;ДА;04.03.2026\nZoë;80;нет;31.12.2025",
    ],
    [
      "Excel's sep line",
      "sep=;\nname;pay;active;hired\nИван;1.234,5;1;2026/3/4\nZoë;80;0;2025/12/31",
    ],
    ["other headers", ` NAME , monthly_pay ,Active,"Hired"\n${rows}`],
    [
      "a title and blank rows",
      `Staff list, 2026\n\n${header},,,\n${rows.replace("\n", "\n\n")}\n\n`,
    ],
    ["two exports joined", header + rows.replace("\n", `\n${header}`)],
    ["empty columns at the end", (header + rows).replaceAll("\n", ",,\n")],
    ["American spellings", `${header}Иван,"1,234.50",TRUE,3/4/2026\nZoë,80,No,12/31/2025 12:00 AM`],
    ["month names", `${header}Иван,1234.5,yes,"March 4, 2026"\nZoë,8e1,f,31-Dec-2025`],
  ])("%s", ([, content]) => {
    expect(read(content)).toEqual({ records: clean, errors: [], warnings: [] });
  });

  const byName = Object.fromEntries(clean.map(({ name, ...rest }) => [name, rest]));

  test.for([
    ["a JSON list", json, JSON.stringify(clean)],
    ["a JSON object with one list", json, JSON.stringify({ count: 2, tags: ["a"], people: clean })],
    ["JSON nested by key", json, JSON.stringify(byName)],
    [
      "JSON with a comment and a trailing comma",
      json,
      `// staff\n${JSON.stringify(clean).replace(/]$/, ",]")}`,
    ],
    [
      "JSON Lines with blank lines",
      jsonLines,
      `\r\n${clean.map((it) => JSON.stringify(it)).join("\r\n\r\n")}`,
    ],
    [
      "YAML",
      yaml,
      "- { name: Иван, pay: 1234.5, active: yes, hired: 2026-03-04 }\n- name: Zoë\n  Monthly Pay: '80'\n  active: false\n  hired: 2025-12-31",
    ],
  ])("%s", ([, reader, content]) => {
    expect(read(content, reader)).toEqual({ records: clean, errors: [], warnings: [] });
  });
});

describe("a fault names its line and cause, and nothing is loaded", () => {
  test.for([
    [csv, "", "1: the file is empty"],
    [csv, rows, "1: no header row names a field; expected name, Monthly Pay, active or hired"],
    [
      csv,
      Buffer.from(`${header}A,1,true,2026-01-01\nZoë,80,false,2025-12-31`, "latin1"),
      "3: the file is not UTF-8 text",
    ],
    [csv, `${header}${rows}A,much,true,2026-01-01`, '4: pay: got "much"; expected a number'],
    [csv, `${header}"A\nB",1,true,2026-01-01\nC,1,true,2026-02-30`, '4: hired: got "2026-02-30"'],
    [
      csv,
      `${header}${rows}A,1,5,true,2026-01-01`,
      '4: this row has 5 cells, but the header has 4; put quotes around a value that holds ","',
    ],
    [csv, `${header}${rows}A,1`, "4: this row has 2 cells, but the header has 4"],
    [
      csv,
      `${header}${rows}"A,1,true,2026-01-01\n`,
      "4: a quote opens in this row and never closes",
    ],
    [csv, `${header}${rows}Иван,1,true,2026-01-01`, '4: line 2 already has name "Иван"'],
    [csv, `${header}A,"1,234",true,2026-01-01`, '2: pay: "1,234" could be 1234 or 1.234'],
    [
      csv,
      `${header}A,1,true,03/04/2026`,
      '2: hired: "03/04/2026" could have the day or the month first',
    ],
    [
      csv,
      `name,pay,activ,hired\n${rows}`,
      '1: "activ" is not a field; if it holds active, rename it',
    ],
    [
      csv,
      `name,wage,on,since\n${rows}${header}A,1,true,2026-01-01`,
      "1: this row and line 4 both look like the header",
    ],
    [csv, "name,pay,active\nA,1,true\nB,2,true", "2: no record has hired, which is required"],
    [csv, "name,pay,active,hired,PAY\nA,1,true,2026-01-01,2", '1: "PAY" gives pay a second time'],
    [json, '[\n{"name": "A",\n"pay" 1}]', "3: this is not valid JSON: colon expected"],
    [json, '{"a": [{}], "b": [{}]}', "1: a and b are all lists of records"],
    [json, "[".repeat(100_000), "1: values are nested more than 64 deep"],
    [
      json,
      '{"A": {"name": "B", "pay": 1, "active": true, "hired": "2026-01-01"}}',
      "1: name differs from A",
    ],
    [jsonLines, `${JSON.stringify(clean[0])}\n{"name":`, "2: this is not valid JSON"],
    [yaml, "- 1", "1: expected a record"],
  ])("$2", ([reader, content, error]) => {
    expect(read(content, reader)).toMatchObject({
      records: [],
      errors: [expect.stringContaining(error)],
    });
  });

  test("a row of totals is not a record", () => {
    const table = { ...people, fields: { name: { type: "string" }, pay: { type: "number" } } };
    expect(read("pay,name\n1,A\n2,B\n3,Total\n0,Exported today", csv, table).errors).toEqual([
      "4: this row seems to hold totals; remove it, or move it up if it is a record",
    ]);
  });

  test("a file full of faults gets the first twenty", () => {
    expect(read(header + "A,x,true,2026-01-01\n".repeat(5000)).errors).toHaveLength(20);
  });
});

test("a column that is no field is named once, and the rest is loaded", () => {
  const content = (header + rows).replaceAll("\n", ",remark\n");
  expect(read(content)).toEqual({
    records: clean,
    errors: [],
    warnings: ['1: "remark" is not a field, so it is not loaded'],
  });
});

describe("values", () => {
  test("texts stay as they are", () => {
    const texts = ["00501", "1,50", "N/A", " padded ", 'say "hi"', "=1+1", "two\nlines"];
    expect(column({ type: "string", optional: true }, ...texts)).toEqual(texts);
  });

  test("long numbers keep every digit", () => {
    expect(column({ type: "bigint" }, "9007199254740993")).toEqual(["9007199254740993"]);
    expect(column({ type: "integer" }, "9007199254740993")).toContain("past ±9007199254740991");
    const table = { ...people, key: [], fields: { fee: { type: "decimal" } } };
    expect(read('[{"fee": 12345678901234567890.0123456789}]', json, table).records).toEqual([
      { fee: "12345678901234567890.0123456789" },
    ]);
  });

  test("one value settles how its column is written", () => {
    expect(column({ type: "number" }, "1,234", "0,5")).toEqual([1.234, 0.5]);
    expect(column({ type: "number" }, "1,234", "0.5")).toEqual([1234, 0.5]);
    expect(column({ type: "date" }, "03/04/2026", "13/04/2026")).toEqual([
      "2026-04-03",
      "2026-04-13",
    ]);
    expect(column({ type: "date" }, "03/04/2026", "13/04/2026", "04/13/2026")).toContain(
      "day or the month first",
    );
  });

  test("another column's decimal comma is evidence only between semicolons", () => {
    const table = {
      ...people,
      key: [],
      fields: { price: { type: "number" }, rating: { type: "number" } },
    };
    expect(read("price;rating\n1.250;4,5", csv, table).records).toEqual([
      { price: 1250, rating: 4.5 },
    ]);
    expect(read('price,rating\n1.250,"4,5"', csv, table).errors).toEqual([
      expect.stringContaining("could be 1250 or 1.250"),
    ]);
  });

  test("a list's cell is empty for no items, and is not split where it may be one number", () => {
    expect(column({ type: "integer", list: true }, "", "1,2,3", "1,200; 7")).toEqual([
      [],
      [1, 2, 3],
      [1200, 7],
    ]);
    expect(column({ type: "integer", list: true }, "1,200")).toContain("expected a JSON list");
  });

  test("plain TSV has no quoting", () => {
    const table = { ...people, fields: { name: { type: "string" }, pay: { type: "number" } } };
    expect(read('name\tpay\n"Big" pipe\t1', csv, table).records).toEqual([
      { name: '"Big" pipe', pay: 1 },
    ]);
  });

  test("a time is never given a zone, or stripped of its hours", () => {
    expect(column({ type: "datetime" }, "2026-03-01 12:00+03")).toEqual(["2026-03-01T09:00:00Z"]);
    expect(column({ type: "datetime" }, "2026-03-01 12:00")).toContain("has no time zone");
    expect(column({ type: "datetime", zone: false }, "1 Mar 2026 1:05 pm")).toEqual([
      "2026-03-01T13:05:00",
    ]);
    expect(column({ type: "date" }, "2026-03-01T00:00:00Z")).toEqual(["2026-03-01"]);
    expect(column({ type: "date" }, "2026-03-01T23:00:00Z")).toContain("expected a real date");
  });

  test("an empty optional value has many spellings, unless it is a choice", () => {
    expect(column({ type: "number", optional: true }, "", "NULL", "n/a", "1")).toEqual([
      undefined,
      undefined,
      undefined,
      1,
    ]);
    expect(column({ type: "enum", values: ["none", "some"], optional: true }, "None")).toEqual([
      "none",
    ]);
  });

  test("a cell may hold a list", () => {
    const cells = ['["a, b", "c"]', "[ view, air conditioning ]", "a, b; c", "['x', 'y']", "[]"];
    expect(column({ type: "string", list: true }, ...cells)).toEqual([
      ["a, b", "c"],
      ["view", "air conditioning"],
      ["a, b", "c"],
      ["x", "y"],
      [],
    ]);
  });

  test("an object comes from dotted headers or from JSON in a cell", () => {
    const price = {
      type: "object",
      optional: true,
      fields: { low: { type: "integer" }, high: { type: "integer", column: "top" } },
    };
    const table = { ...people, fields: { name: { type: "string" }, price } };
    const expected = [{ name: "A", price: { low: 1, high: 2 } }, { name: "B" }];
    expect(read("name,price.low,Price Top\nA,1,2\nB,,", csv, table).records).toEqual(expected);
    expect(read('name,price\nA,"{""low"": 1, ""top"": 2}"\nB,', csv, table).records).toEqual(
      expected,
    );
  });
});
