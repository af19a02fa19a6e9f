import { expect, test } from "vitest";
import { onOneClient } from "../support/contract-tests.js";
import { fixture, Project } from "../support/project.js";

const pets = fixture("test/fixtures/pets.yaml");

test("HTTP tools compile and pass their contract tests, alone and found on demand beside entities", async () => {
  const project = await new Project({
    "specs/pets.yaml": pets,
    "specs/both.yaml": `${pets.replace("name: pets", "name: both")}discovery: on_demand\nhandlers: both.ts\nentities:\n  http: { tools: crud, plural: http, fields: { operation: string } }\n`,
  }).generate();
  expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
  expect(await project.contractTests()).toMatchObject({ failed: [] });
});

test.for([
  ["list-pets", 'as: "page[size]"', 'as: "size"'],
  ["list-pets", "explode: false", "explode: true"],
  ["replace-pet", 'method: "PUT"', 'method: "POST"'],
  ["get-pet", 'as: "bornOn"', 'as: "born"'],
])("the contract tests notice when %s loses %s", async ([tool, right, wrong]) => {
  const project = await new Project({ "specs/pets.yaml": pets }).generate();
  project.replace(`generated/pets/tools/${tool}.ts`, right, wrong);
  const { failed } = await project.contractTests("http.test", "-t", onOneClient);
  expect(failed).toContainEqual(
    expect.stringContaining(`${tool.replace("-", "_")} sends the request`),
  );
});
