import { expect, test } from "vitest";
import { cli, repository, run } from "../support/project.js";

// The build joins yargs into the entry point, without its locales and its Unicode widths.
test.for([
  ["--help", 0, "Commands:"],
  ["init --help", 0, "With --from:"],
  ["init --name shop", 2, "Missing dependent arguments: name -> from; see `mcpgen init --help`"],
])("the built program answers %s as its source does", async ([words, status, text]) => {
  const answer = (...start) =>
    run(process.execPath, [...start, ...words.split(" ")], { cwd: repository });
  const [built, source] = await Promise.all([
    answer(cli),
    answer("--import=tsx", "src/cli/main.ts"),
  ]);
  expect(built).toMatchObject({ status, output: expect.stringContaining(text) });
  expect(built).toEqual(source);
});
