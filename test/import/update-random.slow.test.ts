import fc from "fast-check";
import { expect, test } from "vitest";
import { importedDatabase } from "../support/update.js";

const names = [
  "note",
  "notes",
  "note_text",
  "code",
  "codes",
  "pin",
  "memo",
  "label",
  "tag",
  "tags",
];

const column = fc.record({
  type: fc.constantFrom("varchar(9)", "integer"),
  guard: fc.constantFrom("none", "none", "hidden", "removed"),
  change: fc.constantFrom("keep", "rename", "rename", "drop"),
  isFilled: fc.boolean(),
});

const scenario = fc.record({
  order: fc.shuffledSubarray(names, { minLength: names.length }),
  columns: fc.array(column, { minLength: 2, maxLength: 4 }),
  added: fc.array(fc.constantFrom("varchar(9)", "integer"), { maxLength: 2 }),
  tools: fc.constantFrom("query", "both"),
  write: fc.boolean(),
});

test("no change of a table makes an update serve a column that was kept from callers", async () => {
  let updated = 0;
  await fc.assert(
    fc.asyncProperty(scenario, async ({ order, columns: given, added, ...options }) => {
      const columns = given.map((it, at) => ({ ...it, name: order[at], next: order[at + 4] }));
      const values = columns.map(({ type, isFilled }) =>
        isFilled ? (type === "integer" ? 7 : "'a'") : "null",
      );
      const it = await importedDatabase(
        `create table teams (id integer primary key, name text);
        create table people (id integer primary key, team_id integer references teams (id),
          ${columns.map(({ name, type }) => `${name} ${type}`).join()});
        insert into people values (1, null, ${values.join()});`,
        options,
      );
      const guarded = columns.filter(({ guard }) => guard !== "none");
      for (const { name, guard, type } of guarded) {
        const hidden = `      ${name}: { type: ${type === "integer" ? type : "string"}?, hidden: true }\n`;
        const text = it.text.replace(
          new RegExp(`      ${name}: .*\n`),
          guard === "hidden" ? hidden : "",
        );
        it.project.write({ "specs/s.yaml": text.replace(new RegExp(`, ${name}\\b`, "g"), "") });
      }
      const clauses = [
        ...columns.map(
          ({ name, next, change }) =>
            ({ rename: `rename ${name} to ${next}`, drop: `drop ${name}` })[change],
        ),
        ...added.map((type, at) => `add ${order[at + 8]} ${type}`),
      ];
      await it.run(
        clauses.flatMap((clause) => (clause ? `alter table people ${clause};` : [])).join(""),
      );

      const { changes, findings } = await it.attempt({});
      expect(findings.filter((one) => changes ?? !one.includes("needs-decision"))).toEqual([]);
      if (!changes) return;
      updated++;
      expect((await it.attempt({})).changes).toEqual([]);
      const served = Object.entries(it.spec.entities.person.fields)
        .filter(([, field]) => !field.hidden)
        .map(([name, field]) => field.column ?? name);
      for (const { name, next, change } of guarded)
        expect(served).not.toContain(change === "rename" ? next : name);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.CASES ?? 30) },
  );
  expect(updated).toBeGreaterThan(10);
});
