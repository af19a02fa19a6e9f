import { expect, test } from "vitest";
import { parse } from "yaml";
import { importData } from "../../src/import/data/data.js";
import { importSource } from "../../src/scaffold/import-source.js";
import { loadedBy } from "../support/data-files.js";
import { importInto } from "../support/import.js";
import { Project } from "../support/project.js";
import { error, formatted, formula, workbook } from "../support/workbook.js";

async function imported(sheets, options) {
  const project = new Project({ "staff.xlsx": workbook(sheets) });
  const { yaml, omissions } = await importInto(project, importData, "staff.xlsx", options);
  return { spec: parse(yaml), omissions, loaded: loadedBy(project) };
}

const teams = [
  ["Code", "Floor"],
  ["ops", 1],
  ["dev", 2],
];

test("each sheet that shows a table becomes an entity", async () => {
  const person = (id, name, zip, ratio) => [
    id,
    name,
    formatted(46081 + id, 14),
    zip,
    formatted(id / 4, 9),
    ratio,
    100,
  ];
  const rows = [
    ["Staff in March"],
    ["ID", "Name", "Hired", "Zip", "Bonus", "Ratio", "Pay"],
    person(1, "Ann", 10022, 1.234),
    person(2, "Bo", 27713, error("#DIV/0!")),
    ["Total", null, null, null, null, null, formula("SUM(G3:G4)", 200)],
  ];
  const { spec, omissions, loaded } = await imported({
    Cover: [["How to use"], ["Fill in the rows."]],
    People: { rows, hiddenColumn: 7, hiddenRows: [4] },
    Teams: teams,
    Old: { rows: teams, state: "veryHidden" },
    Sheet3: [],
  });
  expect(spec.storage).toBe("file");
  expect(spec.entities.person).toEqual({
    data: "../staff.xlsx#People",
    fields: {
      id: { type: "integer", column: "ID" },
      name: { type: "string", column: "Name" },
      hired: { type: "date", column: "Hired" },
      zip: { type: "string", column: "Zip" },
      bonus: { type: "number", column: "Bonus", description: "A fraction: 0.25 is 25%." },
      ratio: { type: "number?", column: "Ratio" },
      pay: { type: "integer", column: "Pay", hidden: true },
    },
  });
  expect(loaded).toEqual({
    person: [
      {
        id: 1,
        name: "Ann",
        hired: "2026-03-01",
        zip: "10022",
        bonus: 0.25,
        ratio: 1.234,
        pay: 100,
      },
      { id: 2, name: "Bo", hired: "2026-03-02", zip: "27713", bonus: 0.5, pay: 100 },
    ],
    team: [
      { code: "ops", floor: 1 },
      { code: "dev", floor: 2 },
    ],
  });
  expect(omissions).toEqual([
    expect.stringContaining("`Old` is left out, because it is hidden"),
    expect.stringContaining("`Cover` is left out, because it holds no table"),
    "In the sheet `People`, the text above the header on row 2 is not served.",
    "In the sheet `People`, the totals on row 5 are not served.",
    "In the sheet `People`, the records on the hidden row 4 are served like the others.",
    "In the sheet `People`, `Ratio` has no value for 1 cell with an error, such as #DIV/0! in F4.",
  ]);
});

test("a sheet that was never named takes the file's name, and writes go to a database", async () => {
  const { spec } = await imported({ Tabelle1: teams }, { write: true });
  expect(spec).toMatchObject({
    storage: "sqlite",
    entities: { staff: { data: "../staff.xlsx#Tabelle1" } },
  });
});

test("a sheet after the file's name is the only one taken, even if it is hidden", async () => {
  const project = new Project({
    "a.xlsx": workbook({ A: teams, Old: { rows: teams, state: "hidden" } }),
  });
  const { files } = await importSource(project.path("a.xlsx#Old"), {}, { root: project.root });
  expect(Object.values(parse(files[0][1]).entities)).toMatchObject([{ data: "../a.xlsx#Old" }]);
});

test("the header is found under a note, and above sparse records", async () => {
  const rows = [
    ["Printed", "by", "Ann"],
    [],
    ["a", "b", "c", "d"],
    [1, "x"],
    [2, null, 3, 4],
    [5, "y", 6, 7],
  ];
  const { loaded } = await imported({ Items: rows });
  expect(loaded.item).toEqual([
    { id: 1, a: 1, b: "x" },
    { id: 2, a: 2, c: 3, d: 4 },
    { id: 3, a: 5, b: "y", c: 6, d: 7 },
  ]);
});

test("columns under one merged header keep their values", async () => {
  const rows = [
    ["No", "Name"],
    ["a", "Ann", "Lee"],
    ["b", "Bo", "Wu"],
  ];
  const { loaded } = await imported({ Items: { rows, merged: ["B1:C1"] } });
  expect(loaded.item[0]).toEqual({ no: "a", name: "Ann", column_c: "Lee" });
});

test("the names of a group tell its columns apart", async () => {
  const rows = [
    ["Region", "Q1", null, "Q2"],
    [null, "In", "Out", "In", "Out"],
    ["N", 1, 2, 3, 4],
  ];
  const { loaded } = await imported({ Items: { rows, merged: ["B1:C1", "D1:E1"] } });
  expect(loaded.item).toEqual([{ region: "N", q1_in: 1, q1_out: 2, q2_in: 3, q2_out: 4 }]);
});

test.each([
  [{ A: [], B: [["a", "b"]] }, {}, "staff.xlsx: no sheet has records"],
  [
    {
      A: [
        ["a", "a"],
        [1, 2],
      ],
    },
    {},
    'staff.xlsx#A:1: two columns are called "a"',
  ],
  [
    {
      A: [
        ["a", "b"],
        [1, formula("A2")],
      ],
    },
    {},
    "staff.xlsx#A:2: the formula in B2 has no saved",
  ],
  [{ A: teams }, { only: ["B"] }, "no sheet matches `B`"],
  [{ A: teams }, { encoding: "latin1" }, "a workbook states its own encoding"],
])("%j with %j is refused", async (sheets, options, message) => {
  await expect(imported(sheets, options)).rejects.toThrow(message);
});

test.each(["a.xls", "a.ods"])("%s is told to be saved as .xlsx", async (name) => {
  const project = new Project({ [name]: "x" });
  await expect(importSource(project.path(name), {}, { root: project.root })).rejects.toThrow(
    "workbooks are not read; save it as .xlsx",
  );
});
