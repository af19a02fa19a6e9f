import { ToolError } from "../errors.js";
import { series } from "../text/wording.js";
import { isObject } from "../values/json.js";

function isNothing(value: unknown): boolean {
  return value === undefined || (isObject(value) && Object.values(value).every(isNothing));
}

/** An update that was given nothing must not look like one that worked. */
export function requireChange<Input>(
  input: Input,
  names: readonly (keyof Input & string)[],
  clear?: readonly string[],
): void {
  if (clear?.length || names.some((name) => !isNothing(input[name]))) return;
  throw new ToolError(
    "invalid_input",
    `Nothing to change. Give ${series(names, "or")}; null leaves a field as it is.`,
  );
}
