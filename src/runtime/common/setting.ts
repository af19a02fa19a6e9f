import { StartError } from "./errors.js";

/** A value that is fixed, or read from the environment when the server starts. */
export type Setting = string | { readonly env: string; readonly default?: string };

export function resolveSetting(setting: Setting, description: string): string {
  if (typeof setting === "string") return setting;
  const value = process.env[setting.env] || setting.default;
  if (value === undefined)
    throw new StartError(`Set the environment variable ${setting.env} to ${description}.`);
  return value;
}
