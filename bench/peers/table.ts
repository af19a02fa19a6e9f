import { median, printTable, whole } from "../support/figures.js";

export const runs = Number(process.env["RUNS"] ?? 5);

/** One run's figure for each server. The first is mcpgen's. */
export type Figures = readonly number[];

export type Row = readonly [label: string, runs: readonly Figures[]];

export async function repeated<T>(run: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let count = 0; count < runs; count++) results.push(await run());
  return results;
}

function range(values: readonly number[]): string {
  const [low, high] = [Math.min(...values), Math.max(...values)].map((it) => it.toFixed(2));
  return low === high ? `${low}` : `${low}–${high}`;
}

/** Prints each server's median, and the range of each run's own ratio to the first two peers. */
export function printRows(title: string, names: readonly string[], rows: readonly Row[]): void {
  const peers = names.slice(1, 3);
  printTable([
    [title, ...names, ...peers.map((name) => `÷ ${name}`)],
    ...rows.map(([label, all]) => [
      label,
      ...names.map((_, at) => whole(median(all.map((it) => it[at] ?? NaN))).replace(/^0$/, "")),
      ...peers.map((_, at) => range(all.map((it) => (it[0] ?? NaN) / (it[at + 1] ?? NaN)))),
    ]),
  ]);
}
