import { asciiSnakeCase } from "../../naming/words.js";

const maxStringLength = 255;
const longTextName = /(?:^|_)(?:body|content|description|notes?|comments?|bio|html|markdown)$/;

/** Lists leave `text` out, so it is only for what is long, or in an empty column sounds so. */
export function textTypeOf(
  column: string,
  longest: number | undefined,
  maxLength = Infinity,
): "string" | "text" {
  const guess = longTextName.test(asciiSnakeCase(column)) ? maxLength : 0;
  return (longest ?? guess) > maxStringLength ? "text" : "string";
}
