import { cpSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { onOneClient } from "../support/contract-tests.js";
import { postgresUrl } from "../support/postgres.js";
import { Project } from "../support/project.js";
import { innOn, innSpec } from "./inn.js";

test.for(["postgres", "file", "unmanaged sqlite"])(
  "a server with every kind of rule and write compiles, and passes its contract tests: %s",
  async (storage) => {
    const { project } = await innOn(storage);
    project.env = { ...process.env, MCP_TEST_POSTGRES_URL: await postgresUrl() };
    expect(await project.typecheck()).toMatchObject({ status: 0, output: "" });
    const { passed, failed } = await project.contractTests("-t", onOneClient);
    expect(failed).toEqual([]);
    expect(passed).toBeGreaterThan(250);
  },
);

/** What is broken, in which file and how, and the contract test that must then fail. */
const mutations = [
  [
    "a check",
    "compiled-fields.ts",
    /"sign":">"(?=.{1,200}check_out)/,
    '"sign":">="',
    "breaks check_out > check_in",
  ],
  [
    "a check across a reference",
    "compiled-fields.ts",
    '"name":"room.beds"',
    '"name":"people"',
    "breaks people <= room.beds",
  ],
  [
    "a check over children",
    "compiled-fields.ts",
    '"value":"20"',
    '"value":"2000"',
    "break ordered <= 20",
  ],
  [
    "a check that needs children",
    "entities/order.ts",
    /checks: \[[^]*?\n  \],/,
    "",
    "breaks count(lines) > 0",
  ],
  ["noOverlap", "entities/booking.ts", /noOverlap: \[[^]*?\n  \],/, "", "allows no overlap"],
  [
    "transitions",
    "entities/booking.ts",
    'confirmed: ["cancelled"]',
    'confirmed: ["cancelled", "draft"]',
    "limits what status confirmed",
  ],
  ["softDelete", "entities/room.ts", 'softDelete: "deleted_at",', "", "until it is restored"],
  [
    "an expression",
    "compiled-fields.ts",
    "-(integer,integer)",
    "+(integer,integer)",
    "take_stock changes the record",
  ],
  ["a child's argument", "tools/place-order.ts", "item.quantity", "1", "stores its lines with it"],
  [
    "an upsert's argument",
    "tools/save-hotel.ts",
    "latitude: input.latitude",
    "latitude: undefined",
    "save_hotel changes the record",
  ],
  ["many", "tools/mark-up.ts", "many: 100", "many: 101", "refuses more than 100 items"],
  ["idempotent", "tools/sync-hotels.ts", "isIdempotent: true,", "", "answers a repeated request"],
];

describe("the contract tests", () => {
  let failed;
  beforeAll(async () => {
    const spec = innSpec.replace(/^storage: .*/m, "storage: memory");
    const project = await new Project({ "specs/s.yaml": spec }).generate();
    for (const [index, [, file, old, replacement]] of mutations.entries()) {
      cpSync(project.path("generated/s"), project.path(`generated/mutant-${index}`), {
        recursive: true,
      });
      project.replace(`generated/mutant-${index}/${file}`, old, replacement);
    }
    const titles = mutations.map((it) => it.at(-1).replace(/[()]/g, "\\$&"));
    ({ failed } = await project.contractTests("-t", `^(?!.*client over).*(?:${titles.join("|")})`));
  });

  test("pass on the server that was not broken", () => {
    expect(failed.filter((it) => !it.startsWith("mutant-"))).toEqual([]);
  });

  test.for(mutations.map(([name, , , , caughtBy], index) => ({ index, name, caughtBy })))(
    "catch a fault in $name",
    ({ index, caughtBy }) => {
      expect(failed.filter((it) => it.startsWith(`mutant-${index}/`))).toContainEqual(
        expect.stringContaining(caughtBy),
      );
    },
  );
});
