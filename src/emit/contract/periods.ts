import type { Bucket } from "../../runtime/values/time.js";

const dayMs = 86_400_000;

/** Returns the period that a date or a time falls in. `timeZone` is given for an instant. */
export function periodOf(time: string, unit: Bucket, timeZone: string | undefined): string {
  // Swedish writes a date as ISO does, but for the zeros before an early year.
  const day =
    timeZone === undefined
      ? time.slice(0, 10)
      : new Date(time).toLocaleDateString("sv", { timeZone }).padStart(10, "0");
  const year = day.slice(0, 4);
  return {
    day,
    week: weekOf(day),
    month: day.slice(0, 7),
    quarter: `${year}-Q${Math.ceil(Number(day.slice(5, 7)) / 3)}`,
    year,
  }[unit];
}

/** A week belongs to the year of its Thursday. */
function weekOf(day: string): string {
  const date = new Date(`${day}T00:00:00Z`);
  const thursday = new Date(date.getTime() + (4 - (date.getUTCDay() || 7)) * dayMs);
  const year = thursday.toISOString().slice(0, 4);
  const days = (thursday.getTime() - Date.parse(`${year}-01-01T00:00:00Z`)) / dayMs;
  return `${year}-W${String(Math.floor(days / 7) + 1).padStart(2, "0")}`;
}
