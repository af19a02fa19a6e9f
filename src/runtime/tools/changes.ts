import { ToolError } from "../common/errors.js";
import { joinList } from "../text/wording.js";

/** An update that was given nothing must not look like one that worked. `suggest` has those that every role may give. */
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
