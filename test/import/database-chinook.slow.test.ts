import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sourceOf } from "../fixtures/database/sources.js";
import { outsideData } from "../support/outside-data.js";
import { expectSound } from "./works.js";

const rowCounts = {
  albums: 347,
  artists: 275,
  customers: 59,
  employees: 8,
  genres: 25,
  invoices: 412,
  invoice_lines: 2240,
  media_types: 5,
  playlists: 18,
  playlist_tracks: 8715,
  tracks: 3503,
};

for (const [type, name] of [
  ["sqlite", "Chinook_Sqlite.sql"],
  ["postgres", "Chinook_PostgreSql.sql"],
]) {
  const { file, isSkipped } = outsideData(`chinook/${name}`);

  test.skipIf(isSkipped)(
    `Chinook on ${type} works with no edit`,
    { timeout: 600_000 },
    async () => {
      // The script for PostgreSQL starts by making a database of its own.
      const source = await sourceOf(type, readFileSync(file, "utf8").split("\\c chinook;").at(-1));
      const bytes = () => (type === "sqlite" ? readFileSync(source.location, "hex") : "");
      const before = bytes();
      expect((await source.import()).omissions).toEqual([]);
      expect(await source.differences()).toEqual([]);

      const client = await source.serve();
      const reached = {};
      for (const plural of Object.keys(rowCounts)) {
        const records = await client.all(`search_${plural}`, { limit: 100 });
        reached[plural] = new Set(records.map((it) => JSON.stringify(it))).size;
      }
      expect(reached).toEqual(rowCounts);
      expect(Object.values(reached).reduce((a, b) => a + b)).toBe(15_607);
      expect(await client.call("get_invoice_line", { invoice_line_id: 1 })).toEqual({
        invoice_line_id: 1,
        invoice_id: 1,
        track_id: 2,
        "track.name": "Balls to the Wall",
        unit_price: "0.99",
        quantity: 1,
      });
      expect((await client.page("aggregate_invoices", { metrics: ["sum_total"] })).items).toEqual([
        { sum_total: "2328.60" },
      ]);

      await expectSound(source.project, 400);
      expect(bytes() === before).toBe(true);
    },
  );
}
