import { StartError } from "./errors.js";

export const runtimeVersion = "0.2.0";

/**
 * Requires an exact match, because another version could ignore a declaration that it does not
 * know, such as an access rule.
 */
export function requireRuntime(version: string): void {
  if (version !== runtimeVersion)
    throw new StartError(
      `This server was generated for mcpgen-runtime ${version}, but ${runtimeVersion} is installed. Install the project's packages, or run \`mcpgen upgrade\`.`,
    );
}
