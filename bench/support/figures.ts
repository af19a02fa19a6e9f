import { cpus, totalmem } from "node:os";

export function quantile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => quantile(values, 0.5);

export const whole = (value: number): string => Math.round(value).toLocaleString("en");

/** The median, and half the range as a share of it. */
export function withSpread(values: readonly number[]): string {
  if (!values.some(Boolean)) return "";
  const spread = (Math.max(...values) - Math.min(...values)) / 2 / median(values);
  return whole(median(values)) + (spread > 0 ? ` ±${Math.round(spread * 100)}%` : "");
}

export function printTable([header = [], ...rows]: readonly (readonly string[])[]): void {
  const lines = [header, header.map(() => "---"), ...rows].map(
    (cells) => `| ${cells.join(" | ")} |`,
  );
  console.log(`${lines.join("\n")}\n`);
}

export function machine(): string {
  return `Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0]?.model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
}

/** Of each round's own ratio, in which the machine's drift cancels out. */
export function medianRatio(values: readonly number[], bases: readonly number[]): number {
  return median(values.map((value, at) => value / (bases[at] ?? Number.NaN)));
}
