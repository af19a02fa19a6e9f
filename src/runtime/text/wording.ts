/** Joins items as "a", "a or b" or "a, b or c". */
export function joinList(items: readonly string[], conjunction: "and" | "or"): string {
  if (items.length <= 1) return items.join("");
  return `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** Returns the start of a text, without splitting a surrogate pair. */
export function leadingText(text: string, length: number): string {
  return text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
}

export function shorten(text: string, length = 80): string {
  return text.length <= length ? text : `${leadingText(text, length)}…`;
}

/** Formats a value for a message as JSON, and keeps it short however large or deep it is. */
export function quote(value: unknown): string {
  let budget = 40;
  const text = JSON.stringify(value, (_, part: unknown) => {
    if (budget-- <= 0) return undefined;
    return typeof part === "number" && !Number.isFinite(part) ? String(part) : part;
  });
  return shorten(text ?? "nothing");
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function endsSentence(text: string): boolean {
  return /[.!?。！？]$/.test(text);
}
