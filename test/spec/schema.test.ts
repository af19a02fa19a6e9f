import { readdirSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { languageSchema } from "../../src/spec/schema.js";
import { fixture } from "../support/project.js";

const shipped = JSON.parse(fixture("schema/spec.schema.json"));
const validate = new Ajv({ strict: false }).compile(shipped);

function keysOf(schema) {
  if (typeof schema !== "object" || schema === null) return [];
  const own = schema.type === "object" ? Object.entries(schema.properties ?? {}) : [];
  return [...own, ...Object.values(schema).flatMap(keysOf)];
}

test("the shipped schema is the one that specs are checked with", () => {
  expect(shipped).toEqual(languageSchema());
});

test("every key has a description for the editor, and is in the reference", () => {
  const keys = keysOf(shipped);
  const reference = ["spec", "resources-and-prompts", "http-tools"]
    .map((page) => fixture(`docs/${page}.md`))
    .join();
  expect(keys.length).toBeGreaterThan(60);
  expect(keys.filter(([, { description }]) => !description).map(([name]) => name)).toEqual([]);
  expect(
    keys.map(([name]) => name).filter((name) => !new RegExp(`[\`{ ]${name}[\`:]`).test(reference)),
  ).toEqual([]);
});

const specs = readdirSync("specs").filter((name) => name.endsWith(".yaml"));

test.for([...specs.map((name) => `specs/${name}`), "test/fixtures/shop.yaml"])(
  "an editor accepts %s",
  (path) => {
    validate(parse(fixture(path)));
    expect(validate.errors).toBeNull();
  },
);

test("an editor refuses a wrong type and an unknown key", () => {
  const spec = (field) => ({ mcpgen: 1, name: "s", entities: { a: { fields: { field } } } });
  expect(
    ["string?", "strng", { type: "string", colour: 1 }].map((field) => validate(spec(field))),
  ).toEqual([true, false, false]);
});
