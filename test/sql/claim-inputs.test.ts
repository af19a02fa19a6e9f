import { expect, test } from "vitest";
import { compile, head } from "../support/compile.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";
import { upstream } from "../support/upstream.js";

const input = "input: { store_id: { type: integer, claim: org.store } }";

const specFor = (url) => `${head}apis: { stock: { url: "${url}" } }
entities:
  item: { tools: [], fields: { store_id: integer } }
tools:
  by_report: { description: A report., report: "select :store_id as id", one: true, ${input} }
  by_sql: { description: Own SQL., sql: "select :store_id as id", one: true, output: { id: integer }, ${input} }
  by_http: { description: A request., http: "GET /stores/{store_id}", output: { id: integer }, ${input} }
  by_custom: { description: A handler., custom: true, output: { id: integer }, ${input} }
`;

test("each kind of tool takes an input from a claim, which the caller neither sees nor sets", async () => {
  const api = await upstream((response, { url }) =>
    response.end(JSON.stringify({ id: Number(url.split("/").at(-1)) })),
  );
  const project = await new Project({
    "specs/s.yaml": specFor(api.url),
    "specs/s.handlers.ts":
      "export const tools = { by_custom: (input) => ({ id: input.store_id }) };",
  }).generate();
  const opened = await open(project, "s");
  const [member, ...strangers] = await Promise.all(
    [{ org: { store: "7" } }, {}, { org: { store: "seven" } }, { org: { store: [7, 8] } }].map(
      (claims) => serveOpened(opened, { claims }),
    ),
  );
  for (const name of ["by_report", "by_sql", "by_http", "by_custom"]) {
    expect(JSON.stringify((await member.tool(name)).inputSchema)).not.toContain("store_id");
    expect(await member.call(name)).toEqual({ id: 7 });
    expect(await member.failure(name, { store_id: 8 })).toMatch(/^invalid_input/);
    for (const stranger of strangers) expect(await stranger.failure(name)).toMatch(/^forbidden/);
  }
  expect(api.requests.map(({ url }) => url)).toEqual(["/stores/7"]);
});

test.for(["type: integer?", "type: integer, default: 1", "type: json"])(
  "an input from a claim with %s is an error",
  async (options) => {
    const tool = `run: { description: Runs., custom: true, input: { id: { ${options}, claim: id } } }`;
    expect((await compile(`${head}tools:\n  ${tool}\n`)).findings).toEqual([
      expect.stringMatching(/invalid-field: .*claim/),
    ]);
  },
);
