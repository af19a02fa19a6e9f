import { shorten } from "../text/wording.js";
import type { Values } from "../values/json.js";
import type { Table } from "../values/table.js";
import { View } from "./view.js";

const maxValueLength = 500;

function lines(values: Values): string[] {
  // Values are shown as JSON, so that one cannot forge further lines of the question.
  return Object.entries(values).map(([name, value]) => {
    const text = JSON.stringify(value);
    return `  ${name}: ${shorten(text, maxValueLength)}${text.length > maxValueLength ? ` (${text.length - maxValueLength} more characters are not shown)` : ""}`;
  });
}

/** Builds a confirmation question from the action, the affected record and the values to write. */
export function question(
  action: string,
  { table, record, given = {} }: { table?: Table; record?: Values; given?: Values },
): string {
  const shown = table && record ? lines(new View(table, undefined).show(record)) : [];
  const written = lines(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
  );
  return [
    action,
    ...shown,
    ...(shown.length > 0 && written.length > 0 ? ["Changes:"] : []),
    ...written,
  ].join("\n");
}
