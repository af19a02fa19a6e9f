import { mkdirSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { lacksBrowser } from "../support/browser.js";
import { Project } from "../support/project.js";
import { expectText, running, usingBrowser } from "./running.js";

const notes = (tools, { top = "", entity = "data: notes.json", files = {} } = {}) =>
  new Project({
    "specs/notes.json": '[{ "id": 1, "title": "one" }, { "id": 2, "title": "two" }]',
    "specs/notes.yaml": `mcpgen: 1
name: notes
${top}
entities:
  note:
    tools: [get, search, create]
    fields: { title: string, author: string? }
    ${entity}
${tools}`,
    ...files,
  });

async function expectPassing(project, count) {
  await project.generate();
  expect(await project.contractTests("-t", "matches example \\d+$", "--maxWorkers=1")).toEqual({
    passed: count,
    failed: [],
  });
}

const indented = (yaml, depth) => yaml.replace(/^(?=.)/gm, " ".repeat(depth));

describe.skipIf(lacksBrowser)("Copy as example", () => {
  const openPage = usingBrowser();
  async function open(project, flags) {
    const user = await openPage(await running(project, flags));
    const copy = async (tool, given) => {
      await user.call(tool, given);
      await user.role("button", "Copy as example").click();
      await user.role("button", "Copied").waitFor();
      return user.page.evaluate(() => navigator.clipboard.readText());
    };
    const expectRefusal = async (tool, given, reason) => {
      await user.call(tool, given);
      await user.page.evaluate(() => navigator.clipboard.writeText("as before"));
      await user.role("button", "Copy as example").click();
      await expectText(user.result.getByRole("alert"), reason);
      expect(await user.page.evaluate(() => navigator.clipboard.readText())).toBe("as before");
    };
    const paste = (old, replacement) =>
      user.reloading(() => project.replace("specs/notes.yaml", old, replacement));
    return { ...user, copy, expectRefusal, paste };
  }

  test("is added to the examples that a tool has, in a block or in brackets, and passes", async () => {
    const project = notes(`tools:
  in_braces: { get: note }
  in_brackets:
    get: note
    examples: [{ input: { note_id: 1 }, expect: {} }]
  in_block:
    get: note
    examples:
      - { input: { note_id: 1 }, expect: {} }
`);
    const { copy, paste, result, press } = await open(project);
    await paste(/$/, indented(await copy("in_block", { note_id: "2" }), 6));
    await press("Model's text");
    await press("Example");
    await expectText(result.getByRole("alert"), "This result is old");
    await paste("{} }]", `{} }, ${(await copy("in_brackets", { note_id: "2" })).trim()}]`);
    const braced = await copy("in_braces", { note_id: "9" });
    await paste("{ get: note }", `{ get: note, ${braced.trim()} }`);
    await paste(/$/, indented(await copy("create_note", { title: "a: b" }), 2));
    await paste(/$/, indented(await copy("create_note", { title: "c" }), 6));
    await expectPassing(project, 7);
  });

  test("passes with a field from a claim, and says why a role's own result would not", async () => {
    const project = notes(`tools:\n  sign: { create: note, set: { author: { claim: sub } } }\n`, {
      entity: `data: notes.json
    access: { writer: { can: [read, create], where: { title: { ne: two } } } }`,
    });
    const { copy, paste, expectRefusal } = await open(project, ["--claim", "sub=ada"]);
    expect(await copy("search_notes", {})).toContain("{ id: 1, title: one }");
    await expectRefusal("get_note", { note_id: "2" }, 'there this call gives: {"id":2');
    const yaml = await copy("sign", { title: "three" });
    await paste("sub } } }", `sub } }, ${yaml.trim()} }`);
    await expectPassing(project, 1);
  });

  test("on a database without data files, it passes or says why there is none", async () => {
    const project = notes("tools:\n", {
      top: "storage: { path: ../db/own.db, managed: false }",
      entity: "",
    });
    project.replace("specs/notes.yaml", /tools:\n$/, "");
    mkdirSync(project.path("db"));
    new Sqlite(project.path("db/own.db"))
      .exec("create table notes (id integer primary key, title text not null, author text)")
      .exec("insert into notes values (7, 'theirs', null)")
      .close();
    const { copy, paste, expectRefusal } = await open(project);
    await expectRefusal("get_note", { note_id: "7" }, "note has no data file");
    await expectRefusal("search_notes", {}, "note has no data file");
    await paste(/$/, `tools:\n${indented(await copy("create_note", { title: "new" }), 2)}`);
    await expectPassing(project, 1);
  });

  test("says why for a result that rests on earlier writes or on chance, and repeats no hook", async () => {
    const project = notes(
      "tools:\n  roll: { custom: true, description: Rolls., output: { value: number } }\n",
      {
        files: {
          "specs/notes.handlers.ts": `import { appendFileSync } from "node:fs";
            export const tools = { roll: () => ({ value: Math.random() }) };
            export const hooks = { note: { afterCreate: () => appendFileSync("mails", "x") } };`,
        },
      },
    );
    const { copy, expectRefusal } = await open(project);
    await expectRefusal("roll", {}, "there this call gives");
    expect(await copy("create_note", { title: "three" })).toContain("id: 3");
    await expectRefusal("get_note", { note_id: "3" }, "there this call gives: not_found");
    await expectRefusal("create_note", { title: "four" }, "after other writes, which Reset undoes");
    expect(project.read("mails")).toBe("xx");
  });
});
