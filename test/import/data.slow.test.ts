import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { importData } from "../../src/import/data/data.js";
import { expectRandomFilesKept, extensions } from "../support/data-files.js";
import { importInto } from "../support/import.js";
import { outsideData } from "../support/outside-data.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";
import { expectSound } from "./works.js";

const [hotels, weather] = ["hotels", "seattle-weather"].map((it) => outsideData(`csv/${it}.csv`));

async function imported({ file }) {
  const project = new Project({ [`data/${basename(file)}`]: readFileSync(file) });
  const { omissions } = await importInto(project, importData, `data/${basename(file)}`);
  expect(omissions).toEqual([]);
  await project.generate();
  await expectSound(project, 10);
  const rows = parse(readFileSync(file), { columns: true, bom: true, trim: true });
  return { rows, server: await serve(project, "s", { storage: "file" }) };
}

test.skipIf(hotels.isSkipped)("every hotel is served with no edit", async () => {
  const { rows, server } = await imported(hotels);
  expect(await server.all("search_hotels")).toHaveLength(rows.length);
  for (const row of rows) {
    expect(await server.call("get_hotel", { hotel_id: Number(row.HotelId) })).toEqual({
      hotel_id: Number(row.HotelId),
      hotel_name: row.HotelName,
      description: row.Description,
      category: row.Category,
      tags: row.Tags.slice(1, -1).trim().split(/, ?/),
      parking_included: row.ParkingIncluded === "TRUE",
      last_renovation_date: row.LastRenovationDate,
      rating: Number(row.Rating),
      street_address: row.StreetAddress,
      city: row.City,
      state_province: row.StateProvince || undefined,
      postal_code: row.PostalCode,
      country: row.Country,
      is_deleted: row.IsDeleted === "TRUE",
    });
  }
});

test.skipIf(weather.isSkipped)(
  "every day of Seattle's weather is served with no edit",
  async () => {
    const { rows, server } = await imported(weather);
    const days = rows.map((row) =>
      Object.fromEntries(
        Object.entries(row).map(([name, text]) => [name, Number.isNaN(+text) ? text : +text]),
      ),
    );
    expect(await server.all("search_seattle_weather", { limit: 100 })).toEqual(days);
    expect(await server.call("get_seattle_weather", { date: days[59].date })).toEqual(days[59]);
  },
);

test.each(extensions)("any %s file generates, and the tools give each of its values", (extension) =>
  expectRandomFilesKept(extension, 3, async (project, key) => {
    const server = await serve(await project.generate(), "s");
    const keyOf = (record) =>
      Object.fromEntries(key.map((it) => [it === "id" ? "item_id" : it, record[it]]));
    const found = await server.all("search_items");
    return Promise.all(found.map((record) => server.call("get_item", keyOf(record))));
  }),
);
