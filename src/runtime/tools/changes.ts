import { ToolError } from "../common/errors.js";
import { errorAt } from "../store/items.js";
import { joinList } from "../text/wording.js";

/**
 * Throws if an update has no changes, so that it does not look like a success. `suggest` lists the
 * arguments that every role may pass.
 */
export function requireChange<Input>(
  input: Input,
  names: readonly (keyof Input & string)[],
  { suggest = names }: { suggest?: readonly string[] } = {},
): void {
  const isChange = (name: keyof Input) =>
    input[name] !== undefined && (name !== "clear" || String(input[name]) !== "");
  if (names.some(isChange)) return;
  throw new ToolError(
    "invalid_input",
    `Nothing to change. Give ${joinList(suggest, "or") || "a field"}; null leaves a field as it is.`,
  );
}

/** The same for each item of a tool with `many`. */
export function requireChanges<Input>(
  items: readonly Input[],
  names: readonly (keyof Input & string)[],
  options?: { suggest?: readonly string[] },
): void {
  for (const [index, item] of items.entries()) {
    try {
      requireChange(item, names, options);
    } catch (error) {
      throw errorAt("items", index, error);
    }
  }
}
