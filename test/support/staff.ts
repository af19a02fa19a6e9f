import { withMysql } from "./mysql.js";
import { fixture, Project } from "./project.js";

const handlers = `
import type { Tools } from "../generated/staff/handlers.js";

export const tools: Tools = {
  async peek({ sort }, { store, unrestricted, caller }) {
    const own = await store.employees.search(sort === undefined ? {} : { sort: "salary" });
    const all = await unrestricted.employees.search();
    return { own: own.items, all: all.items.length, caller: caller.id ?? null, jti: String(caller.claims["jti"]) };
  },
};
`;

export function staffProject(change = (spec) => spec) {
  return new Project({
    "specs/staff.yaml": change(withMysql(fixture("test/fixtures/staff.yaml"))),
    "specs/staff.handlers.ts": handlers,
  }).generate();
}

/** Two departments. The first one's manager sees employees 2 and 3. */
export async function hire(store) {
  for (const name of ["Sales", "Legal"]) await store.departments.create({ name, budget: 900 });
  await store.employees.create({ name: "Chief", email: "c", department_id: 2, salary: 500 });
  await store.employees.create({
    name: "Lead",
    email: "l",
    department_id: 1,
    boss_id: 1,
    salary: 300,
    remark: "quiet",
  });
  await store.employees.create({
    name: "Clerk",
    department_id: 1,
    boss_id: 2,
    salary: 50,
    pin: "1234",
  });
  await store.employees.create({ name: "Former", department_id: 1, active: false });
}
