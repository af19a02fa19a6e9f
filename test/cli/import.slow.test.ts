import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Commented } from "../../src/import/draft.js";
import { NameAllocator } from "../../src/import/names.js";
import { printDraft } from "../../src/import/print.js";
import { nameError } from "../../src/model/names.js";
import { cli, Project, run, temporaryFolder } from "../support/project.js";

test("a database is imported, served and compared, and its spec is never overwritten", async () => {
  const project = new Project();
  const database = new Sqlite(project.path("My Shop.sqlite3"));
  database.exec(
    "create table items (id integer primary key, name text); insert into items values (1, 'a'); create table logs (line text)",
  );
  expect(await project.mcpgen("import", "My Shop.sqlite3", "--exclude", "LOG*")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Wrote specs/my-shop.yaml."),
  });
  const spec = project.read("specs/my-shop.yaml");
  expect(Object.keys(parse(spec).entities)).toEqual(["item"]);
  expect(await project.mcpgen("import", "My Shop.sqlite3")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("specs/my-shop.yaml exists"),
  });
  const again = await project.mcpgen("import", "My Shop.sqlite3", "--out", "specs/my-shop.yaml");
  expect(again.stderr).toContain("give another `--out`");
  expect(project.read("specs/my-shop.yaml")).toBe(spec);

  await project.generate();
  expect(await project.mcpgen("check", "--database")).toMatchObject({ status: 0 });
  database.exec("alter table items rename column name to title").close();
  expect(await project.mcpgen("check", "--database")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/specs\/my-shop\.yaml:\d+:\d+: error database-drift/),
  });
});

test.for([
  ["absent.db", "absent.db does not exist"],
  ["package.json --schema s", "`--schema` is for PostgreSQL"],
  ["https://example.com/openapi.json", "download the document"],
  ["mssql://root:hunter2@127.0.0.1/shop", "a mssql:// URL cannot be imported"],
  ["package.json --name ../up", "is not a valid server name"],
])("import %s says why it cannot", async ([words, message]) => {
  const project = new Project();
  const { status, output } = await project.mcpgen("import", words.split(" "));
  expect({ status, output }).toEqual({ status: 2, output: expect.stringContaining(message) });
  expect(output).not.toContain("hunter2");
  expect(project.has("specs")).toBe(false);
});

test("init --from copies a data file in, and leaves nothing behind where it cannot read one", async () => {
  const cwd = temporaryFolder();
  const init = (source) =>
    run(process.execPath, [cli, "init", "app", "--no-install", "--from", source], { cwd });
  writeFileSync(join(cwd, "empty.csv"), "");
  expect(await init("empty.csv")).toMatchObject({ status: 2 });
  expect(existsSync(join(cwd, "app"))).toBe(false);
  writeFileSync(join(cwd, "books.csv"), "isbn,title\n0001,Emma\n");
  expect(await init("books.csv")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("call specs/books.yaml search_books"),
  });
  expect(readFileSync(join(cwd, "app/specs/books.yaml"), "utf8")).toContain("data: data/books.csv");
  expect(existsSync(join(cwd, "app/generated/books/main.ts"))).toBe(true);
});

const awkward = fc.oneof(
  fc.string({ unit: "binary", maxLength: 12 }),
  fc
    .array(
      fc.constantFrom(..."#:?-,[]{}&*!|>%@`\"' \n\t.".split(""), "null", "1e3", "true", "<<", "a"),
      {
        maxLength: 4,
      },
    )
    .map((it) => it.join("")),
);

test("any text is read back from a printed spec as it was", () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const spec = (wrap) => ({
        description: text,
        tools: { t: wrap({ a: text, b: [text], input: { c: { [text]: text } } }) },
      });
      const printed = printDraft("s", { spec: spec((it) => new Commented(it, text)) });
      expect(parse(printed)).toEqual({ mcpgen: 1, name: "s", ...spec((it) => it) });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("any texts get names that are valid and differ", () => {
  fc.assert(
    fc.property(
      fc.array(
        fc.oneof(awkward, fc.constantFrom("constructor", "a".repeat(70), "a b ".repeat(40))),
      ),
      (texts) => {
        const names = new NameAllocator("field");
        const claimed = texts.map((text) => names.claim(text));
        expect(new Set(claimed).size).toBe(texts.length);
        expect(
          claimed.filter((name) => nameError("field", name) ?? nameError("tool", name)),
        ).toEqual([]);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});
