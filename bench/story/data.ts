import { readFileSync } from "node:fs";
import { z } from "zod";

// The travel example's data, read without mcpgen.

const read = (name: string): unknown => JSON.parse(readFileSync(`specs/data/${name}.json`, "utf8"));

/** What a search shows of a hotel. */
export const summary = z.object({
  id: z.string(),
  name: z.string(),
  category: z.string(),
  price: z.object({ low: z.number(), high: z.number() }),
});

export type Summary = z.infer<typeof summary>;

export const hotels = z
  .array(z.looseObject({ city: z.string() }))
  .parse(read("hotels"))
  .map((it) => ({
    city: it.city,
    shown: summary.parse({ ...it, price: it["avgPriceRubPerNight_estimate"] }),
  }));

export const forecasts = Object.entries(
  z.record(z.string(), z.record(z.string(), z.looseObject({}))).parse(read("weather")),
).flatMap(([city, days]) => Object.entries(days).map(([date, day]) => ({ city, date, ...day })));

export interface Search {
  readonly city: string;
  readonly category?: string | undefined;
  readonly max_price?: number | undefined;
}

export interface Day {
  readonly city: string;
  readonly date: string;
}

export const pageSize = 20;

/** The first page of one city's hotels, cheapest first. */
export function pageOf(inCity: readonly Summary[], { category, max_price = Infinity }: Search) {
  const found = inCity
    .filter((it) => it.price.low <= max_price && it.category === (category ?? it.category))
    .sort((a, b) => a.price.low - b.price.low || (a.id < b.id ? -1 : 1));
  return { items: found.slice(0, pageSize), total: found.length };
}

export function searchHotels(search: Search) {
  const inCity = hotels.filter(({ city }) => city === search.city).map(({ shown }) => shown);
  return pageOf(inCity, search);
}

export function getWeather({ city, date }: Day) {
  return forecasts.find((it) => it.city === city && it.date === date);
}

export const hotelsUri = (city: string): string => `hotel://${encodeURIComponent(city)}/`;

export const weatherUri = ({ city, date }: Day): string =>
  `weather://${encodeURIComponent(city)}/${date}`;
