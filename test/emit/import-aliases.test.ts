import { expect, test } from "vitest";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

test("a tool or an entity keeps its name when the runtime exports the same one", async () => {
  const project = await new Project({
    "specs/s.yaml": `mcpgen: 1
name: s
entities:
  metrics_of: { tools: [aggregate], fields: { size: integer } }
  as_markdown: { tools: [create], fields: { seen: { type: datetime, zone: false, optional: true } } }
tools:
  wall_time: { update: as_markdown, set: { seen: { auto: now } } }
resources:
  all: { uri: "s://all", entity: as_markdown, mimeType: text/markdown }`,
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  expect(project.read("generated/s/client.ts")).toContain(" wallTime: ");

  const server = await serve(project, "s");
  await server.call("create_as_markdown", {});
  expect(await server.call("wall_time", { as_markdown_id: 1 })).toEqual({
    id: 1,
    seen: expect.stringMatching(/^\d{4}-.*\d$/),
  });
});
