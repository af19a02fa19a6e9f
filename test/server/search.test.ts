import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const project = new Project({
  "specs/stay.yaml": `
mcpgen: 1
name: stay
limits: { resultChars: 5000 }
entities:
  hotel:
    tools: crud
    fields: { name: string, city: string?, stars: integer?, photo: bytes?, story: text? }
tools:
  get_photo: { get: hotel, returns: [photo] }
`,
});

beforeAll(() => project.generate());

async function withHotels(hotels, options) {
  const stay = await serve(project, "stay", options);
  for (const hotel of hotels) await stay.store.hotels.create({ name: "Inn", ...hotel });
  return stay;
}

const names = [
  "Москва",
  "東京駅前ホテル",
  "Ёлка у моря",
  "Café São João",
  "100% O'Hara_s",
  "1000 Oaks",
];

test.for(["sqlite", "memory"])(
  "query finds words in any script, case and length on %s",
  async (storage) => {
    const stay = await withHotels(
      names.map((name) => ({ name, city: "Oslo" })),
      { storage },
    );
    const found = async (query) =>
      (await stay.all("search_hotels", { query })).map(({ name }) => name);
    expect(await found("москва")).toEqual(["Москва"]);
    expect(await found("駅前")).toEqual(["東京駅前ホテル"]);
    expect(await found("МОРЯ елка у")).toEqual(["Ёлка у моря"]);
    expect(await found("sao oslo")).toEqual(["Café São João"]);
    expect(await found("sao bergen")).toEqual([]);
    for (const sign of ["0%", "_", "'"]) expect(await found(sign)).toEqual(["100% O'Hara_s"]);
  },
);

test("a filter that matches nothing gives no rows, a total of 0, and the nearest stored values", async () => {
  const stay = await withHotels([{ city: "Bangkok", stars: 3 }, { city: "Oslo" }]);
  const columns = ["id", "name", "city", "stars"];
  expect(await stay.call("search_hotels", { city: "Bangkok", min_stars: 5 })).toEqual({
    columns,
    rows: [],
    total: 0,
  });
  for (const city of ["bangkok", "Bankok"]) {
    const hint = `No hotel has city "${city}". Nearest: "Bangkok".`;
    expect(await stay.call("search_hotels", { city })).toEqual({
      columns,
      rows: [],
      total: 0,
      hint,
    });
  }
});

test("2,000 rows give a bounded page with a short cursor, and past 10,000 no total", async () => {
  const stay = await withHotels(Array.from({ length: 10_001 }, (_, at) => ({ stars: at })));
  const page = await stay.call("search_hotels", { max_stars: 1999 });
  expect(page).toMatchObject({ total: 2000, next_cursor: expect.stringMatching(/^[\w-]{1,12}$/) });
  expect(page.rows).toHaveLength(20);
  expect(await stay.call("search_hotels", { min_stars: 1 })).toMatchObject({ total: 10_000 });
  const unbounded = await stay.call("search_hotels");
  expect([unbounded.total, unbounded.hint]).toEqual([
    undefined,
    "More than 10000 match, so there is no total. Add a filter.",
  ]);
});

test("photos stay out of lists and records, unless `returns` names them", async () => {
  const photo = Buffer.alloc(12_000, 7).toString("base64");
  const stay = await withHotels([
    ...Array.from({ length: 9 }, () => ({ photo })),
    { photo: "AQID" },
  ]);
  expect(JSON.stringify(await stay.call("search_hotels")).length).toBeLessThan(400);
  expect((await stay.page("search_hotels", { fields: ["photo"] })).items[0]).toEqual({
    photo: { bytes: 12_000 },
  });
  expect(await stay.call("get_hotel", { hotel_id: 1 })).toEqual({
    id: 1,
    name: "Inn",
    photo: { bytes: 12_000 },
  });
  expect(await stay.call("get_photo", { hotel_id: 10 })).toEqual({ photo: "AQID" });
});

test("a page that would be too long ends early, and the cursor goes on from there", async () => {
  const stay = await withHotels(Array.from({ length: 7 }, () => ({ story: "a".repeat(2000) })));
  const args = { fields: ["id", "story"] };
  expect((await stay.call("search_hotels", args)).rows).toHaveLength(2);
  expect((await stay.all("search_hotels", args)).map(({ id }) => id)).toEqual([
    1, 2, 3, 4, 5, 6, 7,
  ]);
});

test("a single value that is too long is cut, the result says so, and the stored one is whole", async () => {
  const story = '"😀'.repeat(9000);
  const stay = await withHotels([{ story }, {}]);
  for (const result of [
    await stay.call("get_hotel", { hotel_id: 1 }),
    await stay.call("search_hotels", { fields: ["story"] }),
  ]) {
    expect(JSON.stringify(result).length).toBeLessThanOrEqual(5000);
    expect(JSON.stringify(result)).toContain("…[cut from 27000 characters]");
    expect(result.hint).toContain("cut short: story");
  }
  expect((await stay.store.hotels.get({ id: 1 })).story).toBe(story);
});

test("a cursor is refused with another filter or sort, but not with another limit", async () => {
  const stay = await withHotels([{ stars: 1 }, { stars: 2 }, { stars: 3 }]);
  const { next_cursor: cursor } = await stay.call("search_hotels", { limit: 1 });
  for (const change of [{ sort: "-id" }, { min_stars: 1 }, { query: "inn" }]) {
    expect(await stay.refused("search_hotels", { cursor, ...change })).toEqual(["cursor"]);
  }
  expect((await stay.call("search_hotels", { cursor, limit: 5 })).rows).toHaveLength(2);
});

test("paging returns each lasting record once, in order, whatever ties, nulls and writes there are", async () => {
  const stars = fc.option(fc.nat(3), { nil: undefined, freq: 3 });
  const scenario = fc.record({
    all: fc.array(stars, { maxLength: 15 }),
    added: fc.array(stars),
    sign: fc.constantFrom(1, -1),
    limit: fc.integer({ min: 1, max: 4 }),
  });
  const property = fc.asyncProperty(scenario, async ({ all, added, sign, limit }) => {
    const stay = await withHotels(all.map((it) => ({ stars: it })));
    const seen = [];
    let cursor;
    do {
      const page = await stay.page("search_hotels", {
        sort: sign > 0 ? "stars" : "-stars",
        limit,
        cursor,
      });
      seen.push(...page.items.map(({ id }) => id));
      cursor = page.next_cursor;
      if (cursor) await stay.call("delete_hotel", { hotel_id: seen.at(-1) });
      if (added.length > 0) await stay.call("create_hotel", { name: "New", stars: added.pop() });
    } while (cursor);
    const rank = (id) => (all[id - 1] === undefined ? 9 : sign * all[id - 1]);
    const expected = all.map((_, at) => at + 1).sort((a, b) => rank(a) - rank(b));
    expect(seen.filter((id) => id <= all.length)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
