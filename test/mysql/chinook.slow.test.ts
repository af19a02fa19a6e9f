import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sourceOf } from "../fixtures/database/sources.js";
import { realMysql } from "../support/mysql.js";
import { outsideData } from "../support/outside-data.js";

const { file, isSkipped } = outsideData("chinook/Chinook_PostgreSql.sql");

test.skipIf(isSkipped || !realMysql)(
  "Chinook on mysql imports with no edit, and has PostgreSQL's rows",
  async () => {
    const script = readFileSync(file, "utf8").split("\\c chinook;").at(-1);
    // PostgreSQL drops the spaces at the end of an N'…', and takes a backslash as it stands.
    const translated = script
      .replace(/\bN'((?:[^']|'')*)'/g, (_, text) => `'${text.replace(/ +$/, "")}'`)
      .replaceAll(" TIMESTAMP", " DATETIME");
    const source = await sourceOf("mysql", `set sql_mode = 'NO_BACKSLASH_ESCAPES'; ${translated}`);
    const reference = await sourceOf("postgres", script);
    const [{ omissions }] = [await source.import(), await reference.import()];
    expect(omissions).toEqual([]);
    expect(await source.differences()).toEqual([]);

    const [ours, theirs] = [await source.serve(), await reference.serve()];
    expect(await ours.client.listTools()).toEqual(await theirs.client.listTools());
    let count = 0;
    for (const plural of [
      "albums",
      "artists",
      "customers",
      "employees",
      "genres",
      "invoices",
      "invoice_lines",
      "media_types",
      "playlists",
      "playlist_tracks",
      "tracks",
    ]) {
      const pages = await Promise.all(
        [ours, theirs].map((it) => it.all(`search_${plural}`, { limit: 100 })),
      );
      expect(pages[0]).toEqual(pages[1]);
      // A search shows only some fields.
      const records = await Promise.all(
        [ours, theirs].map((it) =>
          it.store[plural.replace(/_./, (gap) => gap[1].toUpperCase())].search({ limit: 10_000 }),
        ),
      );
      expect(records[0].items).toEqual(records[1].items);
      expect(records[0].items).toHaveLength(pages[0].length);
      count += pages[0].length;
    }
    expect(count).toBe(15_607);
    expect(await source.project.typecheck()).toMatchObject({ status: 0, output: "" });
  },
);
