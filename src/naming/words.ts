import anyAscii from "any-ascii";
import { snakeCase } from "change-case";

/** Signs that tell two names apart, as in `since<` and `since>`. */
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

/** Any text as snake_case in ASCII. It may be empty, or start with a digit. */
export function asciiSnakeCase(text: string): string {
  return snakeCase(
    anyAscii(text.replace(/[<>!]=|[<>%#+]/g, (sign) => ` ${symbolNames[sign]} `)).replaceAll(
      "'",
      "",
    ),
  );
}
