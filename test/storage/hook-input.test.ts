import { expect, test } from "vitest";
import { head } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const project = await new Project({
  "specs/s.yaml": `${head}entities:
  person:
    tools: [get, create, update]
    fields:
      name: string
      note: string?
      author: { type: string, readOnly: true }
      address: { optional: true, fields: { city: string, zip: string? } }
      version: { auto: version }
tools:
  create_person: { create: person, set: { author: me } }
  echo: { custom: true, description: Echoes., input: { a: string?, b: string? } }
`,
  "specs/s.handlers.ts": `
import type { Hooks, Tools } from "../generated/s/handlers.js";

export const seen: unknown[] = [];
export const tools: Tools = { echo: (input) => Object.keys(input) };
export const hooks: Hooks = {
  aroundCall({ input }, next) {
    seen.push(input);
    return next();
  },
  person: {
    beforeCreate(record) {
      seen.push(record);
      return { note: "none", ...record };
    },
    beforeUpdate({ before, changes }) {
      seen.push(changes);
      const next = { ...before, ...changes };
      return { ...next, name: next.name.trim() };
    },
  },
};`,
}).generate();

async function withAnn() {
  const server = await serve(project, "s");
  const { seen } = await import(project.path("specs/s.handlers.ts"));
  seen.length = 0;
  const ann = await server.call("create_person", { name: "Ann", address: { city: "A", zip: "1" } });
  return { server, seen, ann };
}

test("what a call leaves out is absent for hooks and handlers", async () => {
  const { server, seen, ann } = await withAnn();
  expect(ann.note).toBe("none");
  await server.call("update_person", { person_id: 1, note: "n", name: null });
  await server.store[Object.keys(server.store)[0]].update(
    { id: 1 },
    { name: undefined, address: { city: "B", zip: undefined } },
  );
  expect(seen.slice(1)).toStrictEqual([
    { name: "Ann", author: "me", address: { city: "A", zip: "1" } },
    { person_id: 1, note: "n" },
    { note: "n" },
    { address: { city: "B" } },
  ]);
  expect(await server.call("echo", { a: "x", b: null })).toEqual({ result: ["a"] });
});

test("a hook may return the stored record with the changes spread over it", async () => {
  const { server, ann } = await withAnn();
  const update = (changes) => server.call("update_person", { person_id: 1, ...changes });
  expect(await update({ name: " Bo " })).toEqual({ ...ann, name: "Bo", version: 2 });
  expect(await update({ clear: ["note", "address.zip"] })).toEqual({
    id: 1,
    name: "Bo",
    author: "me",
    address: { city: "A" },
    version: 3,
  });
  expect(
    await server.failure("update_person", { person_id: 1, note: "n", clear: ["note"] }),
  ).toContain("both given and named in clear");
});
