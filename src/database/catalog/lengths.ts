import { asciiSnakeCase } from "../../naming/words.js";

const maxStringLength = 255;
const longTextName = /(?:^|_)(?:body|content|description|notes?|comments?|bio|html|markdown)$/;

/**
 * Lists omit `text` fields, so `text` is chosen only for long values, or for an empty column whose
 * name suggests them.
 */
export function textTypeOf(
  column: string,
  longest: number | undefined,
  maxLength = Infinity,
): "string" | "text" {
  const guess = longTextName.test(asciiSnakeCase(column)) ? maxLength : 0;
  return (longest ?? guess) > maxStringLength ? "text" : "string";
}
