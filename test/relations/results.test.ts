import { expect, test } from "vitest";
import { head } from "../support/compile.js";
import { databases } from "../support/mysql.js";
import { freshStore } from "../support/postgres.js";
import { fixture, Project } from "../support/project.js";
import { open, serve, serveOpened } from "../support/server.js";
import { agencyOn } from "./agency.js";

const notes = await new Project({
  "specs/s.yaml": `${head}
limits: { resultChars: 1000 }
entities:
  book:
    summary: [id, pages]
    fields: { title: text }
    relations: { pages: { from: page.book_id, limit: 500 } }
  page:
    summary: [id, text, marks]
    fields: { book_id: { ref: book }, text: string }
    relations: { marks: mark.page_id }
  mark:
    tools: []
    fields: { page_id: { ref: page }, word: string }
tools:
  get_book: { get: book, returns: [title, pages] }
  get_book_objects: { get: book, returns: [title, pages], format: objects }
`,
}).generate();

test.for([
  { name: "many children", title: "t", texts: Array(300).fill("word") },
  { name: "one long child", title: "t", texts: ["x".repeat(5000), "short"] },
  { name: "a long parent", title: "y".repeat(5000), texts: Array(300).fill("word") },
])(
  "a result with $name stays inside the limit, and says what is left out",
  async ({ title, texts }) => {
    const server = await serve(notes, "s");
    await server.backend.transaction(async (store) => {
      await store.books.create({ title });
      for (const text of texts) await store.pages.create({ book_id: 1, text });
      for (let at = 0; at < 30; at++) await store.marks.create({ page_id: 1, word: "w" });
    });
    const results = [
      await server.call("get_book", { book_id: 1 }),
      await server.call("get_book_objects", { book_id: 1 }),
      await server.call("search_books"),
    ];
    for (const result of results) {
      const pages = result.pages ?? result.rows[0][1];
      expect(JSON.stringify(result).length).toBeLessThanOrEqual(1000);
      expect(pages.total).toBe(texts.length);
      expect((pages.rows ?? pages.items).length).toBeLessThan(texts.length);
      expect(result.hint).toMatch(
        /Only the first pages.* are shown.* use search_pages with book_id\./,
      );
    }
    const [{ pages }] = results;
    expect(pages.columns).toEqual(["id", "text", "marks"]);
    expect(pages.rows[0][0]).toBe(1);
  },
);

test.for(databases)(
  "a subscriber to a record hears of a change to a child that it shows, and of no other: %s",
  async (storage) => {
    const server = await serveOpened(await (await agencyOn(storage))(), { role: "admin" });
    await server.subscribe("project://1");
    await server.subscribe("project://4");
    await server.store.tasks.update({ id: 1 }, { note: "redesign" });
    expect(await server.updates(1)).toEqual(["project://1"]);
    await server.store.tasks.update({ id: 1 }, { is_private: true });
    // Only the computed cost shows a person's rate.
    await server.store.people.update({ id: 3 }, { rate: "21.00" });
    expect(await server.updates(2)).toEqual(["project://1", "project://4"]);
  },
);

test("a Markdown resource shows children as a table", async () => {
  const server = await serveOpened(await (await agencyOn("sqlite"))(), { role: "admin" });
  expect((await server.read("sheet://2")).text).toBe(
    "# Project\n\n- title: app\n\n## tasks\n\n| note | hours |\n| --- | --- |\n| build | 1 |\n| test | 16 |\n\n- total: 2\n",
  );
});

test("a computed field that skips an unreadable value says so", async () => {
  const opened = await (await agencyOn("unmanaged sqlite"))();
  const server = await serveOpened(opened, { role: "admin" });
  await opened.owner.run("update tasks set hours = 'many' where id = 2");
  expect(await server.call("get_project", { project_id: 1 })).toMatchObject({
    cost: "409.50",
    hint: expect.stringMatching(/the inputs of cost.* are unreadable and were skipped/),
  });
  expect((await server.call("search_projects", { min_hours: 9 })).hint).toMatch(
    /tasks\.hours.* unreadable/,
  );
  expect(await server.call("get_project", { project_id: 2 })).not.toHaveProperty("hint");
});

const casts = await new Project({
  "specs/s.yaml": `${head}
storage: [${databases.join()}]
timeZone: Asia/Tokyo
entities:
  item:
    tools: crud
    fields:
      code: { type: string, example: "7" }
      tags: { type: string, list: true, default: [] }
      size: { fields: { widthMm: integer }, optional: true }
      at: { type: datetime, optional: true }
      number: { computed: "code::integer" }
      square: { computed: number * number }
      third: { computed: number / 3.0 }
      half: { computed: number / 2.0 }
      tag_count: { computed: cardinality(tags) }
      is_new: { computed: "'new' = any(tags)" }
      width: { computed: size.widthMm / 10 }
      digits: { computed: "code ~ '^[0-9]+$'" }
      hour: { computed: extract(hour from at) }
      clock: { computed: "at::time" }
      due: { computed: at + interval '1 day' }
`,
}).generate();

test.for(["memory", ...databases])(
  "each type of value comes back as its field's: %s",
  async (storage) => {
    const server = await serveOpened(await open(casts, "s", await freshStore(storage)), {});
    const given = {
      code: "5",
      tags: ["new", "red"],
      size: { widthMm: 25 },
      at: "2026-03-01T20:30:00Z",
    };
    const item = {
      id: 1,
      ...given,
      number: 5,
      square: 25,
      third: "1.6666666666666667",
      half: "2.5",
      tag_count: 2,
      is_new: true,
      width: 2,
      digits: true,
      hour: 5,
      clock: "05:30:00",
      due: "2026-03-02T20:30:00Z",
    };
    expect(await server.call("create_item", given)).toEqual(item);
    const filters = {
      min_hour: 5,
      max_half: "2.5",
      is_new: true,
      clock: "05:30:00",
      due_from: item.due,
    };
    expect(await server.all("search_items", { ...filters, sort: "-third" })).toEqual([item]);

    // A write whose result cannot be computed is rolled back, so it cannot break later reads.
    expect(await server.failure("create_item", { code: "five" })).toBe(
      "invalid_input: A field cannot be computed for a record. A value cannot be cast to that type.",
    );
    expect(await server.failure("update_item", { item_id: 1, code: "99999999" })).toMatch(
      /out of range/,
    );
    expect(await server.call("delete_item", { item_id: 1 })).toEqual({
      deleted: { id: 1, ...given },
    });
    expect(await server.all("search_items")).toEqual([]);
  },
);

test("relations and computed fields work on data files, and leave them as they are", async () => {
  const names = ["customers", "products", "orders", "order_lines"].map(
    (it) => `specs/data/${it}.csv`,
  );
  const files = Object.fromEntries(names.map((name) => [name, fixture(name)]));
  const spec = fixture("specs/shop.yaml").replace("name: shop", "name: shop\nstorage: file");
  const json = Object.fromEntries(
    names.map((name) => {
      const [header, ...lines] = files[name]
        .trim()
        .split("\n")
        .map((it) => it.split(","));
      const records = lines.map((cells) =>
        Object.fromEntries(cells.map((it, at) => [header[at], /^\d+$/.test(it) ? Number(it) : it])),
      );
      return [name.replace("csv", "json"), JSON.stringify(records)];
    }),
  );
  const project = await new Project({
    ...json,
    "specs/shop.yaml": spec.replaceAll(".csv", ".json").replaceAll("    idempotent: true\n", ""),
  }).generate();
  const server = await serve(project, "shop", { storage: "file" });
  await server.store.orders.update({ id: 1 }, { placed_on: "2026-01-09" });
  expect(await server.call("get_order", { order_id: 1 })).toMatchObject({
    total: "327.00",
    lines: { total: 2 },
  });
  expect(JSON.parse(project.read("specs/data/orders.json"))[0]).toEqual({
    id: 1,
    customer_id: 1,
    placed_on: "2026-01-09",
    status: "shipped",
  });
});
