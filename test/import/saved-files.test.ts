import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { importSource } from "../../src/scaffold/import-source.js";
import { withFields } from "../support/compile.js";
import { loadedBy } from "../support/data-files.js";
import { Project } from "../support/project.js";

async function imported(name, content, options = {}) {
  const project = new Project({ [name]: content });
  const result = await importSource(
    project.path(name),
    { name: "s", ...options },
    { root: project.root },
  );
  project.write(Object.fromEntries(result.files));
  return { project, notes: result.draft.omissions, spec: parse(project.read("specs/s.yaml")) };
}

const bytes = (text) => Buffer.from(text, "latin1");

describe("an encoding", () => {
  test.each([
    ["cp1252", "windows-1252", bytes("name\n\x80 caf\xe9\n"), "€ café"],
    ["windows-1251", "windows-1251", bytes("name\n\xc4\xe0\n"), "Да"],
    ["Shift_JIS", "shift_jis", bytes("name\n\x95\x5c\n"), "表"],
    ["utf-16le", "utf-16le", Buffer.from("name\né\n", "utf16le"), "é"],
    ["latin1", "windows-1252", "\ufeffname\né\n", "é"],
    ["UTF8", undefined, "name\né\n", "é"],
  ])("%s is kept in the spec as %s", async (encoding, kept, content, name) => {
    const { project, spec } = await imported("items.csv", content, { encoding });
    expect(spec.entities.item.encoding).toBe(kept);
    expect(loadedBy(project)).toEqual({ item: [{ name }] });
  });

  test("sends writes to a database, so that the file stays as it is", async () => {
    const options = { encoding: "latin1", write: true };
    const { spec } = await imported("items.json", bytes('[{"name":"\xe9"}]'), options);
    expect(spec.storage).toBe("sqlite");
  });

  test.each([
    ["a.csv", {}, /^a.csv:2: the file is not UTF-8 text.*`--encoding windows-1252`/],
    ["a.csv", { encoding: "shift_jis" }, "a.csv:2: the file is not shift_jis text"],
    ["a.csv", { encoding: "ansi" }, "`ansi` is not an encoding"],
    ["a.db", { encoding: "latin1" }, "`--encoding` is for a data file"],
  ])("%s with %j is refused", async (name, options, message) => {
    await expect(imported(name, bytes("name\n\xe9\n"), options)).rejects.toThrow(message);
  });

  const json = "    data: a.json\n";
  test.each([
    [json, /a.json:1:11: .*not UTF-8 text.*`encoding: windows-1252`/],
    [`${json}    encoding: ansi`, "`ansi` is not an encoding"],
    ["    encoding: latin1", "`encoding` is that of the entity's `data` file, and it has none"],
    ["    data: a.xlsx#A\n    encoding: latin1", "a workbook states its own encoding"],
    ["    data: a.ods#A", ".ods workbooks are not read; save it as .xlsx"],
    [
      `${json}    encoding: latin1\n    tools: crud\nstorage: file`,
      "file storage only reads `a.json`, which is windows-1252",
    ],
    [
      "    data: b.json\n    encoding: latin1\n  other: { data: b.json, fields: { name: string } }\nstorage: file",
      "two entities read one file in different encodings",
    ],
  ])("the entity with %j is refused", async (rest, message) => {
    const project = new Project({
      "specs/s.yaml": withFields("name: string", rest),
      "specs/a.json": bytes('[{"name":"\xe9"}]'),
      "specs/b.json": "[]",
    });
    await expect(project.generate()).rejects.toThrow(message);
  });
});

const fenced = (text) => `\`\`\`\n${text}\n\`\`\`\n`;

test.each([
  ["a.csv", fenced("a,b\n1,2\n3,4"), "a.csv:5: this line is a Markdown code fence"],
  ["a.json", fenced('[{"a":1}]'), "a.json:1: this line is a Markdown code fence"],
  ["a.jsonl", fenced('{"a":1}'), "a.jsonl:1: this line is a Markdown code fence"],
  ["a.yaml", fenced("- a: 1"), "a.yaml:1: this line is a Markdown code fence"],
  [
    "a.json",
    fenced('{"openapi":"3.0.0"}'),
    "`a.json` is not valid JSON: it has a Markdown code fence",
  ],
  ["a.json", '// v1\n{"openapi":"3.0.0","tags":[{"name":"a"}]}', "`a.json` is not valid JSON"],
  ["a.yaml", "openapi:\u00a03.0.0\npaths: {}", "`a.yaml` is not valid YAML"],
  ["a.yaml", "- a:\u00a01\n  b: 2", "it has a no-break space (U+00A0)"],
  ["a.json", '[{"a":\u00a01}]', "it has a no-break space (U+00A0)"],
  ["a.yaml", "- a: 1\n\tb: 2", "a.yaml:2: this is not valid YAML: Tabs are not allowed"],
  ["a.json", '[{"a":NaN}]', "it has no NaN or Infinity; write null"],
  ["a.json", "[{'a':1}]", "a text needs straight double quotes"],
  ["a.csv", "a,b\n1,\0", "a.csv:2: the file holds a NUL character"],
  ["a.csv", "name,mass\n,kg\nAnn,1\nBo,2", "a.csv:2: this row seems to hold units"],
])("%s with %j gets its cause named", async (name, content, message) => {
  await expect(imported(name, content)).rejects.toThrow(message);
});

test("a count of days is noted under the name of an event too", async () => {
  const { notes } = await imported("a.csv", "name,hired\nAnn,43890\n");
  expect(notes).toEqual([expect.stringContaining("looks like a spreadsheet's count of days")]);
});

test("an API's limits count although they are in quotes", async () => {
  const parameter = (name, schema) => ({ name, in: "query", schema });
  const parameters = [
    parameter("size", { type: "integer", maximum: "1000" }),
    parameter("word", { type: "string", maxLength: "9" }),
  ];
  const paths = { "/a": { get: { operationId: "list", parameters } } };
  const { spec } = await imported("a.json", JSON.stringify({ openapi: "3.0.0", paths }));
  expect(spec.tools.list.input).toMatchObject({ size: { maximum: 1000 }, word: { maxLength: 9 } });
});
