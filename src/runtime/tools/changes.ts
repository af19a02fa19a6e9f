import { ToolError } from "../errors.js";
import { series } from "../text/wording.js";

/** An update that was given nothing must not look like one that worked. Only `named` are named. */
export function requireChange<Input>(
  input: Input,
  names: readonly (keyof Input & string)[],
  named: readonly string[] = names,
): void {
  const isChange = (name: keyof Input) =>
    input[name] !== undefined && (name !== "clear" || String(input[name]) !== "");
  if (names.some(isChange)) return;
  throw new ToolError(
    "invalid_input",
    `Nothing to change. Give ${series(named, "or") || "a field"}; null leaves a field as it is.`,
  );
}
