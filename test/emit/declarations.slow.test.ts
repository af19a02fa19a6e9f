import { cpSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Project } from "../support/project.js";

const spec = `
mcpgen: 1
name: s
handlers: s.handlers.ts
entities:
  book:
    tools: [create, get, search, update]
    fields:
      isbn: { type: string, unique: true }
      pages: { type: integer, minimum: 1, optional: true }
      state: { enum: [new, worn], default: new }
      tags: { type: string, list: true, optional: true }
      size: { fields: { width: integer, depth: integer? } }
tools:
  thick_books:
    description: Lists the books with at least this many pages.
    input: { least: integer }
    sql: select isbn from books where pages >= :least
    output: { isbn: string }
  greet:
    custom: true
    description: Greets a reader.
    input: { reader: string, tone: { enum: [warm, cool], default: warm } }
    output: { greeting: string }
prompts:
  review:
    description: Reviews a book.
    arguments: { title: string }
    text: Review {title}.
resources:
  book: { uri: "book://{book_id}", entity: book }
`;

const handlers = `export const tools = { greet: () => ({ greeting: "Hello" }) };`;

const entity = "entities/book.ts";

/** What is wrong, and the edit of one file that makes it so. */
const mutations = [
  ["a field of another type", entity, 'pages: { type: "integer"', 'pages: { type: "string"'],
  ["a missing optional", entity, '"integer", optional: true, minimum', '"integer", minimum'],
  ["an extra optional", entity, 'isbn: { type: "string"', 'isbn: { type: "string", optional: true'],
  ["a missing list", entity, "list: true, ", ""],
  ["an extra list", entity, 'isbn: { type: "string"', 'isbn: { type: "string", list: true'],
  ["a missing choice", entity, '["new", "worn"]', '["new"]'],
  ["an extra choice", entity, '["new", "worn"]', '["new", "worn", "lost"]'],
  ["a part of another type", entity, 'width: { type: "integer"', 'width: { type: "boolean"'],
  ["a missing optional part", entity, /depth: \{.*/, ""],
  ["a missing field", entity, /tags: \{.*/, ""],
  ["an extra field", entity, "isbn: {", 'more: { type: "string", optional: true }, isbn: {'],
  ["another key", entity, 'key: ["id"]', 'key: ["pages"]'],
  ["a missing unique field", entity, 'unique: [["isbn"]],', ""],
  [
    "an argument of another type",
    "tools/greet.ts",
    'reader: { type: "string"',
    'reader: { type: "integer"',
  ],
  ["an argument without its default", "tools/greet.ts", 'default: "warm"', "optional: true"],
  ["an extra argument", "tools/greet.ts", "reader: {", 'more: { type: "string" }, reader: {'],
  [
    "a result of another type",
    "tools/greet.ts",
    'greeting: { type: "string"',
    'greeting: { type: "integer"',
  ],
  [
    "an argument made from another field",
    "tools/create-book.ts",
    "bookFields.pages",
    "bookFields.isbn",
  ],
  [
    "a filter made from another field",
    "tools/search-books.ts",
    "bookFields.pages",
    "bookFields.isbn",
  ],
  [
    "a statement's parameter of another type",
    "statements.ts",
    'least: { type: "integer"',
    'least: { type: "string"',
    "tools/thick-books.ts",
  ],
  [
    "a prompt's argument of another type",
    "prompts.ts",
    'title: { type: "string"',
    'title: { type: "integer"',
  ],
  [
    "a resource's variable made from another field",
    "resources.ts",
    "bookFields.id",
    "bookFields.isbn",
  ],
].map(([name, file, old, replacement, reportedIn = file], index) => ({
  name,
  file: `generated/mutant-${index}/${file}`,
  old,
  replacement,
  reportedIn: `generated/mutant-${index}/${reportedIn}`,
}));

const project = new Project({ "specs/s.yaml": spec, "specs/s.handlers.ts": handlers });
let output;

beforeAll(async () => {
  await project.generate();
  for (const [index, { file, old, replacement }] of mutations.entries()) {
    cpSync(project.path("generated/s"), project.path(`generated/mutant-${index}`), {
      recursive: true,
      filter: (path) => !path.endsWith(".test.ts"),
    });
    project.replace(file, old, replacement);
  }
  ({ output } = await project.typecheck());
});

const filesWithErrors = () =>
  [...output.matchAll(/^(\S+)\(\d+,\d+\): error TS2/gm)].map(([, it]) => it);

test("the server that was not edited compiles", () => {
  expect(output.split("\n").filter((it) => /^(?!generated\/mutant-)\S/.test(it))).toEqual([]);
});

test.for(mutations)("tsc reports $name", ({ reportedIn }) => {
  expect(filesWithErrors()).toContain(reportedIn);
});

test("the error names the field and both of its types", () => {
  const [first] = output.split(/^(?=\S)/m).filter((it) => it.startsWith(mutations[0].file));
  expect(first).toContain("'pages'");
  expect(first).toContain("Mismatch<string | undefined, number | undefined>");
});
