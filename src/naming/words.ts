import anyAscii from "any-ascii";
import { snakeCase } from "change-case";

/** Words for the symbols that tell two names apart, as in `since<` and `since>`. */
const symbolNames: Record<string, string> = {
  "<=": "lte",
  ">=": "gte",
  "!=": "ne",
  "<": "lt",
  ">": "gt",
  "%": "percent",
  "#": "number",
  "+": "plus",
};

/** Converts any text to ASCII snake_case. The result may be empty, or start with a digit. */
export function asciiSnakeCase(text: string): string {
  return snakeCase(
    anyAscii(text.replace(/[<>!]=|[<>%#+]/g, (sign) => ` ${symbolNames[sign]} `)).replaceAll(
      "'",
      "",
    ),
  );
}
