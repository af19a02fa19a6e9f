import { describe, expect, test } from "vitest";
import { positionAt } from "../../src/runtime/data/decode.js";
import { readRecords } from "../../src/runtime/data/records.js";
import { splitSheet } from "../../src/runtime/data/workbook/address.js";
import { workbookSheet } from "../../src/runtime/data/workbook/reader.js";
import { error, formatted, formula, workbook, workbookParts, zipped } from "../support/workbook.js";

const [text, number] = [{ type: "string" }, { type: "number" }];

function read(bytes, fields, sheet) {
  const table = { entity: "item", name: "items", key: [], fields };
  const found = readRecords(bytes, workbookSheet(sheet), table);
  const lines = (all) =>
    all.map((it) => `${positionAt(found.text, it.at.start).line}: ${it.message}`);
  return { records: found.records, errors: lines(found.errors), warnings: lines(found.warnings) };
}

const readCell = (cell, field, options) =>
  read(
    workbook(
      {
        S: [
          ["n", "a"],
          [1, cell],
        ],
      },
      options,
    ),
    { n: number, a: field },
  );

describe("a cell", () => {
  const [date, local] = [{ type: "date" }, { type: "datetime", zone: false }];
  const inline = (xml) => ({ xml: `<x:c t="inlineStr"><x:is>${xml}</x:is></x:c>` });

  test.each([
    [formatted(46082, 14), date, "2026-03-01"],
    [formatted(46082, "[$-F800]dddd\\, mmmm dd\\, yyyy;@"), date, "2026-03-01"],
    [formatted(46082, 'yyyy"年"m"月"d"日"'), text, "2026-03-01"],
    [formatted(59, 14), date, "1900-02-28"],
    [formatted(61, 14), date, "1900-03-01"],
    [formatted(-1, 14), date, "1899-12-29"],
    [formatted("46082.999988425923", 22), local, "2026-03-01T23:59:59"],
    [formatted("46082.5", 14), local, "2026-03-01T12:00:00"],
    [formatted("46082.5", "h:mm"), local, "2026-03-01T12:00:00"],
    [{ stored: "2026-03-01T00:00:00", type: "d" }, date, "2026-03-01"],
    [formatted("0.39583333333333331", "h:mm AM/PM"), text, "09:30:00"],
    [formatted(1.5, "[h]:mm"), text, "36:00:00"],
    [formatted(5, '0 "days"'), number, 5],
    [formatted(5, "[Red]#,##0.00\\ \\h;General"), number, 5],
    [formatted(5, "0.00E+00"), number, 5],
    [formatted(501, "00000"), text, "00501"],
    [formatted(501, "00000"), { type: "integer" }, 501],
    [formatted(1234567, "000\\-00\\-0000"), text, "001-23-4567"],
    [formatted("7.4999999999999997E-2", 10), number, 0.075],
    [formatted("0.30000000000000004"), { type: "decimal" }, "0.3"],
    [formatted("1.1000000000000001"), text, "1.1"],
    [formatted("3.141592653589793"), number, Math.PI],
    [formatted("99999999999999.98"), { type: "decimal" }, "99999999999999.98"],
    [formatted("0.1234567890123456789012"), { type: "decimal" }, "0.1234567890123456789012"],
    [formatted("9007199254740993"), { type: "bigint" }, "9007199254740993"],
    [formatted("1.23456789012345E+17"), text, "123456789012345000"],
    [7, { type: "integer", list: true }, [7]],
    ["1 234,5", number, 1234.5],
    [true, { type: "boolean" }, true],
    [" a_x000D_\nb _x005F_x0041_ ", text, "a\nb _x0041_"],
    [inline("<r><t>a </t></r><r><t>&#128512;&amp;</t></r><rPh><t>x</t></rPh>"), text, "a 😀&"],
    [formula("A2*2", 2), number, 2],
    [formula('""', "", "str"), { ...text, optional: true }, undefined],
    [error("#REF!"), { ...text, optional: true }, undefined],
  ])("%j as %j is %j", (cell, field, value) => {
    expect(readCell(cell, field)).toEqual({
      records: [{ n: 1, a: value }],
      errors: [],
      warnings: [],
    });
  });

  test.each(["1", "true"])("counts from 1904 if date1904 is %s", (flag) => {
    const { records } = readCell(formatted(44620, 14), date, { settings: `date1904="${flag}"` });
    expect(records).toEqual([{ n: 1, a: "2026-03-01" }]);
  });

  test("that is a number keeps its decimal point among texts with decimal commas", () => {
    const { records } = read(workbook({ S: [["a"], ["0,5"], [1.234]] }), { a: number });
    expect(records).toEqual([{ a: 0.5 }, { a: 1.234 }]);
  });

  test.each([
    [formula("A2*2"), { ...number, optional: true }, "the formula in B2 has no saved value"],
    [formula("A2*2", ""), text, "the formula in B2 has no saved value"],
    [error("#DIV/0!"), text, "B2 holds the error #DIV/0!"],
    [error("#N/A"), { ...number, optional: true, default: 1 }, "B2 holds the error #N/A"],
    [formatted(60, 14), date, 'a: got "1900-02-29"'],
    [formatted(0, 14), date, 'a: got "1900-01-00"'],
    [46082, date, 'a: got "46082"'],
  ])("%j as %j is refused", (cell, field, message) => {
    expect(readCell(cell, field).errors[0]).toContain(`2: ${message}`);
  });

  test("that holds 0 in place of its formula's result is refused", () => {
    const results = (...values) => {
      const rows = [["a"], ...values.map((it) => [formula("1-1", it)])];
      return read(workbook({ S: rows }, { calculation: 'fullCalcOnLoad="1"' }), { a: number });
    };
    expect(results(0, 0).errors[0]).toContain("2: the formula in A2 has no saved value");
    expect(results(0, 2).records).toEqual([{ a: 0 }, { a: 2 }]);
  });
});

describe("a sheet", () => {
  const fields = { team: text, name: text, pay: number };
  const header = ["Team", "Name", "Pay"];
  const [ann, bo] = [
    ["Ops", "Ann", 1],
    ["Ops", "Bo", 2],
  ];
  const records = [ann, bo].map(([team, name, pay]) => ({ team, name, pay }));

  test.each([
    ["titles and empty rows", [["Staff"], [], header, ann, [], bo]],
    ["empty columns", [header, ann, bo].map(([first, ...rest]) => [null, first, null, ...rest])],
    ["a repeated header", [header, ann, header, bo]],
    ["a total", [header, ann, bo, ["All", null, formula("SUM(C2:C3)", 3)]]],
    ["a table's total", [header, ann, bo, [null, null, formula("SUBTOTAL(109,T[Pay])", 3)]]],
    ["a subtotal", [header, ann, ["Ann", null, formula("SUBTOTAL(9,$C$2:C2)", 1)], bo]],
    ["a sum in a record", [header, ann, ["Ops", "Bo", formula("SUM(C2:C2)", 2)]]],
    ["a value merged down", { rows: [header, ann, [null, "Bo", 2]], merged: ["A2:A3"] }],
    ["a heading", { rows: [header, ann, ["Others"], bo], merged: ["A3:C3"] }],
    ["hidden rows", { rows: [header, ann, bo], hiddenRows: [2] }],
    [
      "a header of two rows",
      { rows: [["Team", "Person"], [null, "Name", "Pay"], ann, bo], merged: ["A1:A2", "B1:C1"] },
    ],
  ])("with %s reads like a clean one", (_, sheet) => {
    expect(read(workbook({ S: sheet }), fields)).toEqual({ records, errors: [], warnings: [] });
  });

  test("warns of the notes beside and below its table", () => {
    const rows = [header, [...ann, null, formula("1")], bo, [], ["Source: the payroll"]];
    expect(read(workbook({ S: rows }), fields)).toEqual({
      records,
      errors: [],
      warnings: [
        "5: this row seems to be a note, so it is not loaded",
        '1: "Column E" is not a field, so it is not loaded',
      ],
    });
  });

  test("has its errors reported by row, whatever line breaks its cells hold", () => {
    const rows = [[], header, ["a\nb", "Ann", 1], [], ["Ops", "Bo", "much"], ["Total", null, 1]];
    expect(read(workbook({ S: rows }), fields).errors).toEqual([
      expect.stringContaining('5: pay: got "much"'),
      expect.stringContaining("6: this row seems to hold totals"),
      expect.stringContaining("6: name"),
    ]);
  });

  test("is found by its name, or by being the only one that shows a table", () => {
    const rows = [header, ann, bo];
    const one = {
      Empty: [],
      Cover: [["Staff"], ["March"]],
      Old: { rows: [header, ann], state: "hidden" },
      "R&D ": rows,
    };
    expect(read(workbook(one), fields).records).toEqual(records);
    const two = workbook({ ...one, Other: rows });
    expect(read(two, fields, "r&d").records).toEqual(records);
    expect(read(two, fields).errors[0]).toContain('has the sheets "R&D " and "Other"; name one');
    expect(read(two, fields, "New").errors[0]).toContain(
      'has no sheet "New"; it has "Empty", "Cover"',
    );
    expect(read(two, fields, "Empty").errors).toEqual(["1: the sheet is empty"]);
  });

  test.each([
    ["a#b/c.XLSX#No. #1", "a#b/c.XLSX", "No. #1"],
    ["a.xlsx#b/c.csv", "a.xlsx#b/c.csv", undefined],
    ["a#1.csv", "a#1.csv", undefined],
  ])("%s names the file %s", (address, path, sheet) => {
    expect(splitSheet(address)).toEqual({ path, sheet });
  });
});

describe("a file", () => {
  const parts = workbookParts({ S: [["a"], [123456]] });
  const withSheet = (xml) => zipped({ ...parts, "xl/worksheets/sheet1.xml": xml });
  const oldFormat = Buffer.from("d0cf11e0a1b11ae1", "hex");
  /** Changes the size that the archive declares for its last part, which is the sheet. */
  const declaring = (size) => {
    const bytes = zipped(parts);
    bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02") + 24);
    return bytes;
  };
  const changed = zipped(parts, 0);
  changed.write("9", changed.indexOf("123456"));
  const rows = (count, cell) =>
    Array.from({ length: count }, (_, at) => `<row>${"<c/>".repeat(at % 2)}${cell(at)}</row>`).join(
      "",
    );
  const letters = (at) =>
    [676, 26, 1]
      .map((unit, place) => String.fromCharCode(65 + (Math.floor(at / unit) % (place ? 26 : 9))))
      .join("");

  test.each([
    ["the file is empty", Buffer.alloc(0)],
    ["the file is not a workbook", Buffer.from("a\n1\n")],
    ["is an .xls workbook", oldFormat],
    ["is encrypted", Buffer.concat([oldFormat, Buffer.from("EncryptedPackage", "utf16le")])],
    ["is an .ods workbook", zipped({ "content.xml": "" })],
    ["is an .xlsb workbook", zipped({ "xl/workbook.bin": "" })],
    ["a zip archive, but not a workbook", zipped({ "a.csv": "" })],
    ["damaged (its end is missing)", zipped(parts).subarray(0, 500)],
    ["sheet1.xml does not unpack", changed],
    ["sheet1.xml does not unpack", declaring(10)],
    ["unpacks to more than 150 MB", declaring(2 ** 31)],
    ["sheet1.xml is not XML", withSheet("<worksheet><row><c><v>1</v></c></row>")],
    ["a cell lies outside its sheet", withSheet('<row r="2000000"><c><v>1</v></c></row>')],
    ["the text of A1 is missing", withSheet('<row><c t="s"><v>7</v></c></row>')],
    [
      "more than 3 million cells",
      withSheet(`<a>${rows(2000, (at) => `<c r="${letters(at)}"><v>1</v></c>`)}</a>`),
    ],
    [
      "more than 60 million characters",
      zipped({
        ...workbookParts({ S: [["x".repeat(1e6)]] }),
        "xl/worksheets/sheet1.xml": `<a>${rows(100, () => '<c t="s"><v>0</v></c>')}</a>`,
      }),
    ],
  ])("is refused: %s", (message, bytes) => {
    expect(read(bytes, { a: number }).errors).toEqual([expect.stringContaining(message)]);
  });

  test("with any one byte changed gives its own records or a message", () => {
    const bytes = zipped(parts);
    for (let at = 0; at < bytes.length; at++) {
      const copy = Buffer.from(bytes);
      copy[at] ^= 0x55;
      const { records, errors } = read(copy, { a: number });
      expect(records).toEqual(errors.length > 0 ? [] : [{ a: 123456 }]);
    }
  });
});
