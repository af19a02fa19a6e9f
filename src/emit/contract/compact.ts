import { isObject } from "../../runtime/values/json.js";
import { Code, literal, stringLiteral } from "../text.js";

const maxCharacterRun = 24;
const maxItemRun = 5;

/**
 * Returns an expression for a value. Long runs of one character or item become `padEnd`, `padStart`
 * or `fill` calls.
 */
export function compactLiteral(value: unknown): Code {
  if (typeof value === "string") return new Code(compactText(value));
  if (isObject(value)) {
    return new Code(
      literal(
        Object.fromEntries(
          Object.entries(value).map(([name, part]) => [name, compactLiteral(part)]),
        ),
      ),
    );
  }
  if (!Array.isArray(value)) return new Code(literal(value));
  const items = value.map(compactLiteral);
  const [first] = items;
  const isRun =
    first && items.length > maxItemRun && items.every(({ text }) => text === first.text);
  return new Code(isRun ? `Array(${items.length}).fill(${first.text})` : literal(items));
}

function compactText(text: string): string {
  const [first, last] = [text.slice(0, 1), text.slice(-1)];
  let [start, end] = [0, text.length];
  while (end > 0 && text[end - 1] === last) end--;
  if (text.length - end > maxCharacterRun)
    return `${stringLiteral(text.slice(0, end))}.padEnd(${text.length}, ${stringLiteral(last)})`;
  while (start < text.length && text[start] === first) start++;
  return start > maxCharacterRun
    ? `${stringLiteral(text.slice(start))}.padStart(${text.length}, ${stringLiteral(first)})`
    : stringLiteral(text);
}
