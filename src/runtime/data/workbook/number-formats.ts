/** What a cell's format says about the meaning of its number. */
export type NumberFormat =
  | { readonly kind: "plain" | "percent" | "date" | "datetime" | "time" | "duration" }
  /** A code such as a postal one. Each `0` in the pattern stands for a digit. */
  | { readonly kind: "digits"; readonly pattern: string };

export const plain: NumberFormat = { kind: "plain" };

/** The formats that a workbook uses by number. Those from 27 on are East Asian and Thai. */
const builtIn: [kind: Exclude<NumberFormat["kind"], "digits">, ids: number[]][] = [
  ["percent", [9, 10, 67, 68]],
  ["date", [14, 15, 16, 17, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58]],
  ["date", [71, 72, 73, 74, 81]],
  ["datetime", [22, 77]],
  ["time", [18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80]],
  ["duration", [46, 79]],
];

export function formatOf(id: number, code: string | undefined): NumberFormat {
  if (code === undefined)
    return { kind: builtIn.find(([, ids]) => ids.includes(id))?.[0] ?? "plain" };
  // No program writes a longer one, and the patterns below should not be run on it.
  if (code.length > 1000) return plain;
  const withoutLiterals = code.replace(/"[^"]*"|[\\_*]./g, "");
  if (/\[(?:h+|m+|s+)\]/i.test(withoutLiterals)) return { kind: "duration" };
  const [signs = ""] = withoutLiterals
    .replace(/\[[^\]]*\]|general|[ap]m?\/[ap]m?/gi, "")
    .split(";");
  if (/[hs]/i.test(signs)) return { kind: /[dy]/i.test(signs) ? "datetime" : "time" };
  if (/[dym]/i.test(signs)) return { kind: "date" };
  if (signs.includes("%")) return { kind: "percent" };
  const [pattern = ""] = code.replace(/["\\]|\[\$-[^\]]*\]/g, "").split(";");
  return /^0[0 -]*0$/.test(pattern) ? { kind: "digits", pattern } : plain;
}

const dayMs = 86_400_000;
/** The count of days from the start of each date system to 1970-01-01. */
const daysTo1970 = { 1900: 25_569, 1904: 24_107 };
const year10000 = 253_402_300_800_000;

export type DateSystem = keyof typeof daysTo1970;

/** Returns the text of a date, a time or a code, or undefined if the cell is a number. */
export function formattedText(
  stored: string,
  format: NumberFormat,
  system: DateSystem,
): string | undefined {
  const { kind } = format;
  if (kind === "plain" || kind === "percent") return undefined;
  if (format.kind === "digits") return withDigits(numberText(stored), format.pattern);
  const days = Number(stored);
  const ms = Math.round(days * dayMs);
  if (!Number.isSafeInteger(ms)) return undefined;
  // A time format may hide a date, but a count of days below a year is a sum of hours.
  if (kind === "duration" || (kind === "time" && days < 366)) return clockText(ms);
  // The 1900 system counts a 29 February that never was, and calls its day 0 "0 January".
  const day = system === 1900 ? Math.floor(ms / dayMs) : NaN;
  if (day === 0) return ms === 0 ? "1900-01-00" : clockText(ms);
  if (day === 60) return "1900-02-29";
  const instant = ms + ((day > 0 && day < 60 ? 1 : 0) - daysTo1970[system]) * dayMs;
  if (Math.abs(instant) >= year10000) return undefined;
  const iso = new Date(instant).toISOString().replace(/(?:\.000)?Z$/, "");
  return kind === "date" ? iso.replace(/T00:00:00$/, "") : iso;
}

function clockText(ms: number): string {
  const hours = String(Math.floor(Math.abs(ms) / 3_600_000)).padStart(2, "0");
  const rest = new Date(Math.abs(ms)).toISOString().replace(/^.*T\d\d|(?:\.000)?Z$/g, "");
  return `${ms < 0 ? "-" : ""}${hours}${rest}`;
}

function withDigits(number: string, pattern: string): string | undefined {
  if (!/^\d+$/.test(number)) return undefined;
  const places = pattern.replace(/[^0]/g, "").length;
  const digits = number.padStart(places, "0");
  let next = digits.length - places;
  return digits.slice(0, next) + pattern.replace(/0/g, () => digits.charAt(next++));
}

/**
 * Returns a number as it was typed. A spreadsheet stores 1.1 as 1.1000000000000001, and computes
 * 0.1 + 0.2 as 0.30000000000000004. More digits than a double has are a program's, and intended.
 */
export function numberText(stored: string): string {
  if (/^-?\d+$/.test(stored) || significantDigits(stored) > 17) return stored;
  const value = Number(stored);
  if (!Number.isFinite(value)) return stored;
  const shortest = String(value);
  if (!/\.\d{7}/.test(shortest)) return shortest;
  const rounded = String(Number(value.toPrecision(15)));
  return significantDigits(rounded) <= 12 ? rounded : shortest;
}

function significantDigits(number: string): number {
  const digits = number.replace(/e.*|\D/gi, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end - Math.max(0, digits.search(/[^0]/));
}
