import { expect, test } from "vitest";
import { compile, withFields } from "../support/compile.js";

test("the README lists the arguments that a client sends", async () => {
  const { files } = await compile(
    withFields("name: string", "tools: { add: { create: item, many: 5, idempotent: true } }"),
  );
  const [, section] = files.get("s/README.md").split("### `add`");
  expect(section.match(/(?<=^\| `)[^`]+/gm)).toEqual(["items", "items[].name", "request_id"]);
});

test("a tool's comment names the key that declares it, also in an included file", async () => {
  const { files } = await compile(withFields("name: string", "include: parts/tools.yaml"), {
    "specs/parts/tools.yaml": "tools: { add: { create: item } }",
  });
  expect(files.get("s/tools/add.ts")).toContain("Generated from `tools.add`.");
  expect(files.get("s/tools/get-item.ts")).toContain("Generated from `entities.item.tools`.");
});
