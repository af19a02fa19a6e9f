import { beforeAll, expect, test } from "vitest";
import { resultText } from "../../src/cli/result.js";
import { withFields } from "../support/compile.js";
import { Project } from "../support/project.js";

const files = { "specs/s.yaml": withFields("name: string", "    tools: crud") };
const project = new Project(files);
const call = (...args) => project.mcpgen("call", "specs/s.yaml", args.flat());

beforeAll(() => project.generate());

test("prints JSON when piped, and works on the project's database", async () => {
  expect(await call("create_item", '{"name": "Ёж"}')).toMatchObject({
    status: 0,
    stdout: '{"id":1,"name":"Ёж"}\n',
    stderr: "",
  });
  expect(JSON.parse((await call("search_items")).stdout)).toMatchObject({ rows: [[1, "Ёж"]] });
  expect(JSON.parse((await call("search_items", "--storage", "memory")).stdout)).toMatchObject({
    rows: [],
  });
});

test.for([
  [["get_item", '{"item_id": 9}'], 1, "not_found: No item has item_id 9."],
  [[], 2, "no tool is named; add get_item, search_items"],
  [["get_iten"], 1, "Did you mean get_item?"],
  [["get_item", "{item_id: 9}"], 2, "the arguments are not a JSON object"],
  [["create_item", '{"name": "a"}', "--read-only"], 1, "create_item"],
  [["search_items", "--toolset", "none"], 2, "toolset"],
  [["search_items", "--storage", "paper"], 2, 'no storage "paper"'],
])("%j exits with %i", async ([args, status, message]) => {
  expect(await call(args)).toMatchObject({
    status,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("does not call code that is older than the spec", async () => {
  expect(await new Project(files).mcpgen("call", "specs/s.yaml", "search_items")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("run `npx mcpgen generate specs/s.yaml`"),
  });
});

test("a terminal gets a list as a table", () => {
  const page = {
    columns: ["id", "name"],
    rows: [
      [1, "two\nlines"],
      [100, null],
    ],
    total: 2,
  };
  expect(resultText(page)).toBe("id   name\n1    two lines\n100\n\ntotal: 2");
});
