import { readFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { sourceOf } from "../fixtures/database/sources.js";
import { outsideData } from "../support/outside-data.js";

const tools = `
show_invoice:
  get: invoice
  returns: [total, { invoice_lines: [track.name, unit_price, quantity] }]
playlists_with:
  search: playlist
  filters: { artist: { field: tracks.album.artist.name } }
idle_artists:
  search: artist
  where: { albums: null }
revenue:
  aggregate: invoice
  groupBy: [invoice_date.month, customer_id, customer.last_name]
  metrics: [total]
sales:
  aggregate: invoice_line
  filters: { country: { field: invoice.billing_country } }
  groupBy: [track.genre.name]
  metrics: [quantity]
`;

/** The statements are for PostgreSQL's names, which SQLite's copy has without the underscores. */
const questions = [
  {
    question: "the playlists that hold an artist",
    call: ["playlists_with", { artist: "Iron Maiden" }],
    sql: `select distinct p.playlist_id, p.name from playlist p join playlist_track l using (playlist_id)
      join track t using (track_id) join album a using (album_id) join artist r using (artist_id)
      where r.name = 'Iron Maiden' order by 1`,
    count: 4,
  },
  {
    question: "artists without an album",
    call: ["idle_artists", { limit: 100 }],
    sql: "select artist_id, name from artist where artist_id not in (select artist_id from album) order by 1",
    count: 71,
  },
  {
    question: "revenue by month",
    call: [
      "revenue",
      {
        group_by: ["invoice_date.month"],
        metrics: ["sum_total"],
        sort: "invoice_date.month",
        limit: 100,
      },
    ],
    sql: "select substr(cast(invoice_date as text), 1, 7), round(sum(total), 2) from invoice group by 1 order by 1",
    count: 60,
  },
  {
    question: "the top five customers",
    call: [
      "revenue",
      {
        group_by: ["customer_id", "customer.last_name"],
        metrics: ["sum_total"],
        sort: "-sum_total",
        limit: 5,
      },
    ],
    sql: `select customer_id, last_name, round(sum(total), 2) from invoice join customer using (customer_id)
      group by 1, 2 order by 3 desc, 1 limit 5`,
    count: 5,
  },
  {
    question: "the top genres in one country",
    call: [
      "sales",
      {
        country: "Brazil",
        group_by: ["track.genre.name"],
        metrics: ["sum_quantity"],
        sort: "-sum_quantity",
        limit: 3,
      },
    ],
    sql: `select g.name, sum(quantity) from invoice_line join invoice using (invoice_id)
      join track using (track_id) join genre g using (genre_id)
      where billing_country = 'Brazil' group by 1 order by 2 desc limit 3`,
    count: 3,
  },
];

/** The drivers give amounts as numbers or as strings. */
const plain = (rows) =>
  rows.map((row) => Object.values(row).map((it) => (Number.isNaN(Number(it)) ? it : Number(it))));

for (const [type, name] of [
  ["sqlite", "Chinook_Sqlite.sql"],
  ["postgres", "Chinook_PostgreSql.sql"],
]) {
  const { file, isSkipped } = outsideData(`chinook/${name}`);

  describe.skipIf(isSkipped)(`Chinook on ${type}`, () => {
    test("one call to a short tool answers each question as a statement does", async () => {
      const source = await sourceOf(type, readFileSync(file, "utf8").split("\\c chinook;").at(-1));
      await source.import({ tools: "query" });
      const spec = parse(source.project.read("specs/s.yaml"));
      source.project.write({ "specs/s.yaml": stringify({ ...spec, tools: parse(tools) }) });
      const client = await source.serve();
      const byHand = async (sql) => {
        if (type === "postgres") return plain(await source.run(sql));
        const database = new Sqlite(source.location, { readonly: true });
        const rows = database.prepare(sql.replaceAll("_", "")).raw().all();
        database.close();
        return plain(rows);
      };

      const { total, invoice_lines: lines } = await client.call("show_invoice", { invoice_id: 5 });
      expect(plain([[total]])).toEqual(
        await byHand("select total from invoice where invoice_id = 5"),
      );
      expect(lines.rows).toHaveLength(14);
      expect(plain(lines.rows)).toEqual(
        await byHand(`select t.name, l.unit_price, quantity from invoice_line l join track t using (track_id)
          where invoice_id = 5 order by invoice_line_id`),
      );

      for (const { question, call, sql, count } of questions) {
        const { items } = await client.page(...call);
        expect([question, items.length, plain(items)]).toEqual([
          question,
          count,
          await byHand(sql),
        ]);
      }
    });
  });
}
