import Sqlite from "better-sqlite3";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { beforeAll, expect, test } from "vitest";
import { costReportOf } from "../../src/cost/report.js";
import { designed } from "../support/compile.js";
import { fixture, Project } from "../support/project.js";
import { serve } from "../support/server.js";

const spec = fixture("test/fixtures/peers/mcpgen.yaml");
const project = new Project({ "specs/peers.yaml": spec });

beforeAll(async () => {
  new Sqlite(project.path("specs/work.db")).exec(fixture("test/fixtures/peers/seed.sql")).close();
  await project.generate();
});

test("the hotel search takes at most 460 tokens", async () => {
  const peers = await serve(project, "peers", { storage: "sqlite" });
  const page = await peers.call("search_hotels", { city: "Bangkok", max_price: 10_000 });
  expect([page.rows.length, page.columns.length, page.total]).toEqual([20, 6, 30]);
  expect(countTokens(JSON.stringify(page))).toBeLessThanOrEqual(460);
});

test("the six tools, with their enums, bounds and paging, take at most 420 tokens", async () => {
  const { server, surface } = designed(spec);
  const { tools, toolList } = await costReportOf(server, surface);
  const peers = await serve(project, "peers", { storage: "sqlite" });
  expect(tools).toHaveLength(6);
  expect((await peers.tool("create_employee")).inputSchema.properties).toMatchObject({
    department: { enum: ["engineering", "sales", "hr"] },
    salary: { minimum: 0 },
  });
  expect((await peers.tool("search_hotels")).inputSchema.properties).toMatchObject({
    limit: {},
    cursor: {},
  });
  expect(toolList.shown).toBeLessThanOrEqual(420);
});
