import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { outsideData } from "../support/outside-data.js";
import { Project } from "../support/project.js";
import { start } from "../support/server.js";

const seattle = outsideData("csv/seattle-weather.csv");

test.skipIf(seattle.isSkipped)(
  "Seattle's weather pages through 1,461 days, and filters by date and weather",
  async () => {
    const project = await new Project({
      "specs/seattle.yaml": `
mcpgen: 1
name: seattle
entities:
  day:
    key: date
    data: ${JSON.stringify(seattle.file)}
    fields:
      date: date
      precipitation: { type: number, unit: mm }
      temp_max: { type: number, unit: °C }
      temp_min: { type: number, unit: °C }
      wind: { type: number, unit: m/s }
      weather: { enum: [drizzle, rain, sun, snow, fog] }
`,
    }).generate();
    const lines = readFileSync(seattle.file, "utf8")
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(","));
    const server = await start(project, "seattle", { sdk: "2.x" });
    const dates = async (args) =>
      (await server.all("search_days", { limit: 100, ...args })).map(({ date }) => date);

    expect(lines).toHaveLength(1461);
    expect(await dates({})).toEqual(lines.map(([date]) => date));
    // More than half of the days tie at no precipitation.
    expect((await dates({ sort: "-precipitation" })).sort((a, b) => a.localeCompare(b))).toEqual(
      lines.map(([date]) => date),
    );
    const snowy = lines.filter(
      ([date, , , , , weather]) =>
        date >= "2012-01-15" && date <= "2012-12-18" && weather === "snow",
    );
    expect(snowy.length).toBeGreaterThan(10);
    expect(
      await dates({ date_from: "2012-01-15", date_to: "2012-12-18", weather: "snow", limit: 7 }),
    ).toEqual(snowy.map(([date]) => date));
  },
);
