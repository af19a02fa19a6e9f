import { type Day, forecasts, hotels, type Search } from "./data.js";

export type Question =
  | { readonly name: "search_hotels"; readonly arguments: Search }
  | { readonly name: "get_weather"; readonly arguments: Day };

/** Searches and look-ups in turn, the same for one seed. A city comes up as often as it has hotels. */
export function questionsFrom(seed: number, ofEach: number): Question[] {
  let state = seed;
  const pick = <T>(choices: readonly T[]): T => {
    state = (state * 48_271) % 2_147_483_647;
    const choice = choices[state % choices.length];
    if (choice === undefined) throw new Error("The seed must be a whole number from 1");
    return choice;
  };
  const isFiltered = () => pick([true, false]);
  return Array.from({ length: ofEach }, (): Question[] => {
    const search = {
      city: pick(hotels).city,
      ...(isFiltered() && { category: pick(hotels).shown.category }),
      ...(isFiltered() && { max_price: pick([3000, 5000, 10_000, 20_000, 30_000]) }),
    };
    const { city, date } = pick(forecasts);
    return [
      { name: "search_hotels", arguments: search },
      { name: "get_weather", arguments: { city, date } },
    ];
  }).flat();
}
