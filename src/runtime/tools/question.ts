import { ToolError } from "../common/errors.js";
import { forEachItem } from "../store/items.js";
import { shorten } from "../text/wording.js";
import { isValues, type Values } from "../values/json.js";
import type { Table } from "../values/table.js";
import { View } from "./view.js";

const maxValueLength = 500;

function lines(values: Values): string[] {
  // Values are shown as JSON, so that one cannot forge further lines of the question.
  return Object.entries(values).flatMap(([name, value]) => {
    // Each child is shown as a record is, so that a long list hides none of them.
    if (Array.isArray(value) && value.length > 0 && value.every(isValues))
      return value.flatMap((item, at) => [
        `  ${name}[${at}]:`,
        ...lines(item).map((it) => `  ${it}`),
      ]);
    if (value === undefined) return [];
    const text = JSON.stringify(value);
    return `  ${name}: ${shorten(text, maxValueLength)}${text.length > maxValueLength ? ` (${text.length - maxValueLength} more characters are not shown)` : ""}`;
  });
}

/** Builds a confirmation question from the action, the affected record and the values to write. */
export function question(
  action: string,
  { table, record, given = {} }: { table?: Table; record?: Values | undefined; given?: Values },
): string {
  const shown = table && record ? lines(new View(table, undefined).show(record)) : [];
  const written = lines(given);
  return [
    action,
    ...shown,
    ...(shown.length > 0 && written.length > 0 ? ["Changes:"] : []),
    ...written,
  ].join("\n");
}

/** Joins the questions for the items of a call into one. */
export async function questionForAll<Item>(
  items: readonly Item[],
  ask: (item: Item) => string | Promise<string>,
): Promise<string> {
  const questions = await forEachItem("items", items, async (item) => ask(item));
  if (questions.length === 1) return questions.join();
  const numbered = questions.map((text, at) => `${at + 1}. ${text}`);
  return [`Do all ${items.length} of these?`, ...numbered].join("\n");
}

/** Returns the record that an upsert would change, or undefined if the caller sees none. */
export function ifPresent<Row>(read: Promise<Row>): Promise<Row | undefined> {
  return read.catch((error: unknown) =>
    error instanceof ToolError && ["not_found", "forbidden"].includes(error.code)
      ? undefined
      : Promise.reject(error),
  );
}
