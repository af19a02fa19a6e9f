import fc from "fast-check";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { importData } from "../../src/import/data/data.js";
import { resolveServer } from "../../src/model/server.js";
import { loadSpec } from "../../src/spec/load.js";
import { Problems } from "../../src/spec/problems.js";
import { surfaceOf } from "../../src/surface/surface.js";
import { Disk } from "../../src/workspace/disk.js";
import { importInto } from "./import.js";
import { Project } from "./project.js";

/** The records that `specs/s.yaml` loads, by entity. Much quicker than a server, and as strict. */
export function loadedBy(project, warnings = []) {
  const [disk, problems] = [new Disk(), new Problems()];
  const spec = loadSpec(project.path("specs/s.yaml"), disk, problems);
  const server = spec && resolveServer(spec, disk, problems);
  if (server) surfaceOf(server, problems);
  expect(problems.diagnostics.map((it) => it.message)).toEqual(warnings);
  return Object.fromEntries(server.entities.map(({ name, data }) => [name, data.read.records]));
}

const names = [
  "id",
  "item_id",
  "Unit Price",
  "unit_price",
  "rate: %",
  "Зарплата",
  "名前",
  "a.b",
  "a_b",
  "a",
  "min_a",
  "count",
  "query",
  "limit",
  "toString",
  "__proto__",
  "rowid",
  "select",
  "2024",
  "?",
  'say "x"',
  "it's",
  "${x}",
  "n",
  "N",
  "date",
  "date_from",
  "long name ".repeat(9).trim(),
];

const words = fc.constantFrom("Oslo", "oslo", "a, b", 'say "x"', "Zürich 🌧", "N/A", "null", "#1");
const lookalikes = fc.constantFrom("00501", "+14155550123", "12345678901234567890", "03/04/2026");
const scalars = [
  fc.integer(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((it) => it + 0),
  fc.boolean(),
  fc.integer({ min: 10, max: 28 }).map((day) => `2026-03-${day}`),
  fc.integer({ min: 10, max: 23 }).map((hour) => `2026-03-01T${hour}:30:00Z`),
  fc.constantFrom("open", "done"),
  fc.uuid(),
  fc.stringMatching(/^x[ -~\n]{0,12}x$/),
  lookalikes,
];
const flat = [...scalars, fc.oneof(fc.integer(), lookalikes)];
const nested = [
  ...flat,
  words,
  fc.oneof(...scalars, words, fc.constant("x")),
  ...scalars.map((it) => fc.array(it, { maxLength: 3 })),
  fc.record({ b: fc.integer(), "Part Two": words }, { requiredKeys: [] }),
  fc.array(fc.record({ b: fc.boolean(), c: fc.array(words) }, { requiredKeys: [] })),
  fc.oneof(fc.integer(), fc.array(fc.option(fc.integer())), fc.record({ b: words })),
];

const rowsOf = (kinds) =>
  fc
    .uniqueArray(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...kinds), fc.boolean()), {
      selector: ([name]) => name,
      minLength: 1,
      maxLength: 14,
      size: "max",
    })
    .chain((columns) =>
      fc.array(
        fc.tuple(
          ...columns.map(([name, kind, mayLack]) =>
            (mayLack ? fc.option(kind) : kind).map((value) => [name, value]),
          ),
        ),
        { minLength: 1, maxLength: 24, size: "max" },
      ),
    )
    // A first column that no key can be made of, and that tells the served records apart.
    .map((rows) => rows.map((row, at) => Object.fromEntries([["mark", at + 0.5], ...row])));

const cell = (value) => `"${String(value ?? "").replaceAll('"', '""')}"`;
const tableWith = (delimiter) => (rows) =>
  [Object.keys(rows[0]), ...rows.map(Object.values)]
    .map((row) => `${row.map(cell).join(delimiter)}\r\n`)
    .join("");

/** A file's value as its field serves it: under the field's names, and as text in a text field. */
function meaning(value, given) {
  const { type, list, fields, ...field } = typeof given === "string" ? { type: given } : given;
  if (list) return value.map((item) => meaning(item, { type, fields, ...field }));
  if (!fields) return field.enum || /^(?:string|text)/.test(type) ? String(value) : value;
  const nameOf = (property) =>
    Object.keys(fields).find((it) => fields[it].column === property) ?? property;
  const entries = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(
    entries.map(([property, part]) => [nameOf(property), meaning(part, fields[nameOf(property)])]),
  );
}

const formats = {
  csv: [flat, tableWith(",")],
  tsv: [flat, tableWith("\t")],
  json: [nested, (items) => JSON.stringify({ items })],
  jsonl: [nested, (rows) => rows.map((row) => JSON.stringify(row)).join("\n")],
  yaml: [nested, (rows) => stringify(rows, { aliasDuplicateObjects: false })],
};

export const extensions = Object.keys(formats);

/** Imports random files, and asserts that `recordsOf` gives back all that each of them holds. */
export async function expectRandomFilesKept(extension, runs, recordsOf) {
  const [kinds, print] = formats[extension];
  const holds = async (rows, write) => {
    const project = new Project({ [`items.${extension}`]: print(rows) });
    const { yaml } = await importInto(project, importData, `items.${extension}`, { write });
    const { fields, key = "id" } = parse(yaml).entities.item;
    const added = key === "row_number" ? key : key === "id" && !fields.id && key;
    const records = await recordsOf(project, [key].flat());
    expect(
      records.map(({ [added]: _, ...record }) => record).sort((a, b) => a.mark - b.mark),
    ).toEqual(rows.map((row) => meaning(row, { fields })));
  };
  await fc.assert(fc.asyncProperty(rowsOf(kinds), fc.boolean(), holds), {
    seed: Number(process.env.SEED ?? 1) * 10 + extensions.indexOf(extension),
    numRuns: Number(process.env.SPECS ?? runs),
    endOnFailure: true,
  });
}
