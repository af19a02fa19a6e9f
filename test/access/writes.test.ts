import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { anonymousCall } from "../../src/runtime/access/context.js";
import { head } from "../support/compile.js";
import { databases, inMysql } from "../support/mysql.js";
import { freshStore, inPostgres } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { open, serveOpened } from "../support/server.js";

const project = await new Project({
  "specs/s.yaml": `${head}storage: [${databases.join()}]
handlers: s.handlers.ts
entities:
  project:
    tools: [delete]
    fields: { name: string }
    access: { planner: all, tidy: all, blind: all, bound: all, wrecker: all }
  phase:
    tools: []
    fields: { project_id: { ref: project, onDelete: cascade } }
    access: { planner: all, tidy: all, blind: all, bound: all, wrecker: all }
  invoice:
    tools: [search]
    fields:
      team: string
      project_id: { ref: project, optional: true, onDelete: clear }
      phase_id: { ref: phase, optional: true, onDelete: clear }
      stage_id: { ref: phase, optional: true, onDelete: cascade }
    access:
      planner: { where: { project_id: { missing: true } } }
      tidy: { can: [read, update], where: { team: red } }
      blind: { can: [read, update], hide: [project_id] }
      bound: { can: [read, update], where: { project.name: Apollo } }
      wrecker: { can: [read, delete] }
  booking:
    key: []
    tools: [search]
    fields: { team: string, project_id: { ref: project, optional: true, onDelete: clear } }
    access:
      tidy: { can: [read, create, update], where: { team: red } }
  member:
    key: [login]
    tools: [create, update]
    fields: { login: string, team: string, email: { type: string?, unique: true }, note: string? }
    access:
      lead: { can: [read, create, update], where: { team: { claim: team } } }
  desk:
    tools: [create]
    fields: { code: { type: string, unique: true }, team: string }
    access:
      lead: { can: [read, create], where: { team: { claim: team } } }
      first: { can: [read, create], where: { id: 1 } }
`,
  "specs/s.handlers.ts": `
import { type Hooks, ToolError, type Tools } from "../generated/s/handlers.js";

export const updated: number[] = [];
export const tools: Tools = {};
export const hooks: Hooks = {
  invoice: { beforeUpdate: ({ before }) => void updated.push(before.id) },
  member: {
    async beforeCreate(member, { unrestricted }) {
      const { total } = await unrestricted.members.search({ where: [["note", "eq", member.note ?? ""]] });
      if (total) throw new ToolError("conflict", "That note is in use.");
      return member.team === "mine" ? { ...member, team: "red" } : member;
    },
  },
};`,
}).generate();

const outside = /^forbidden: The \w+ would be outside the records/;
const mayNotClear = /^forbidden: This would also empty a reference/;

async function started(storage) {
  const options = await freshStore(storage);
  const opened = await open(project, "s", options);
  const { store, storeFor } = opened.backend;
  await store.projects.create({ name: "Apollo" });
  await store.phases.create({ project_id: 1 });
  const claims = { team: "red" };
  return {
    store,
    options,
    storeAs: (...roles) => storeFor({ ...anonymousCall, caller: { roles, claims } }),
    as: (role) => serveOpened(opened, { role, claims }),
  };
}

describe.for(databases)("on %s", (storage) => {
  test.for([
    ["planner", "records that it cannot see", { team: "red", project_id: 1 }],
    ["planner", "those behind a cascade", { team: "red", phase_id: 1 }],
    ["tidy", "those outside its rows", { team: "blue", project_id: 1 }],
    ["blind", "a field that it may not write", { team: "red", project_id: 1 }],
    ["bound", "records that would leave its rows", { team: "red", project_id: 1 }],
    ["wrecker", "records that it may only delete", { team: "red", project_id: 1 }],
  ])("the delete of %s does not clear %s", async ([role, , invoice]) => {
    const { store, as } = await started(storage);
    const { updated } = await import(project.path("specs/s.handlers.ts"));
    updated.length = 0;
    const stored = await store.invoices.create(invoice);
    expect(await (await as(role)).failure("delete_project", { project_id: 1 })).toMatch(
      mayNotClear,
    );
    expect((await store.invoices.search()).items).toEqual([stored]);
    expect((await store.projects.search()).total).toBe(1);
    expect(updated).toEqual([]);
  });

  test("a delete clears what its caller may update, with or without a key", async () => {
    const { store, storeAs } = await started(storage);
    await store.invoices.create({ team: "red", project_id: 1, phase_id: 1 });
    await store.bookings.create({ team: "red", project_id: 1 });
    await expect(storeAs("blind").projects.delete({ id: 1 })).rejects.toThrow("empty a reference");
    await storeAs("planner", "tidy").projects.delete({ id: 1 });
    expect((await store.invoices.search()).items).toEqual([{ id: 1, team: "red" }]);
    expect((await store.bookings.search()).items).toEqual([{ team: "red" }]);

    const { id } = await store.projects.create({ name: "Gemini" });
    await store.bookings.create({ team: "blue", project_id: id });
    await expect(storeAs("tidy").projects.delete({ id })).rejects.toThrow("empty a reference");
  });

  test("a record that a cascade takes need not be one that the caller may update", async () => {
    const { store, storeAs } = await started(storage);
    await store.invoices.create({ team: "red", project_id: 1, phase_id: 1, stage_id: 1 });
    await storeAs("wrecker").projects.delete({ id: 1 });
    expect((await store.invoices.search()).items).toEqual([]);
  });

  test("a write outside the role's rows is forbidden, whatever unseen rows hold", async () => {
    const { store, as } = await started(storage);
    await store.members.create({ login: "ann", team: "blue", email: "a@x", note: "taken" });
    await store.members.create({ login: "bob", team: "red" });
    const lead = await as("lead");
    const create = (more) => lead.failure("create_member", { login: "new", team: "blue", ...more });
    const refusal = await create({});
    expect(refusal).toMatch(outside);
    for (const more of [{ email: "a@x" }, { login: "ann" }, { note: "taken" }])
      expect(await create(more)).toBe(refusal);
    expect(await lead.failure("update_member", { login: "bob", team: "blue", email: "a@x" })).toBe(
      refusal,
    );
    expect(await create({ team: "red", email: "a@x" })).toMatch(/^conflict: Another member/);
    expect(await create({ team: "red", note: "taken" })).toMatch(/^conflict: That note/);
    // A hook may still bring a record inside.
    expect(await lead.call("create_member", { login: "new", team: "mine" })).toMatchObject({
      team: "red",
    });
  });

  test("such a write meets none of the database's constraints, and uses up no id", async () => {
    const { store, options, as } = await started(storage);
    await store.desks.create({ code: "A", team: "blue" });
    const index = "create unique index folded on desks (lower(code))";
    if (storage === "postgres") await inPostgres(options, index);
    else if (storage === "mysql")
      await inMysql(options, "alter table desks add folded varchar(20) as (lower(code)) unique");
    else new Database(`${options.scratch}/store.db`).exec(index).close();
    const lead = await as("lead");
    for (const code of ["a", "b"])
      expect(await lead.failure("create_desk", { code, team: "blue" })).toMatch(outside);
    expect(await lead.call("create_desk", { code: "c", team: "red" })).toMatchObject({ id: 2 });

    // Whether this role's record is inside is known only once it has its id.
    const first = await as("first");
    for (const code of ["c", "C", "free"])
      expect(await first.failure("create_desk", { code, team: "red" })).toMatch(outside);
    expect(await first.failure("create_desk", { code: "A", team: "red" })).toMatch(/^conflict: /);
  });

  test("a role's rows hold for a record without a key too", async () => {
    const { bookings } = (await started(storage)).storeAs("tidy");
    expect(await bookings.create({ team: "red" })).toEqual({ team: "red" });
    await expect(bookings.create({ team: "blue" })).rejects.toThrow("would be outside");
  });
});
