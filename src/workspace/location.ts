import type { Server } from "../model/model.js";
import type { Setting } from "../runtime/common/setting.js";
import { variableFor } from "../runtime/node/flags.js";

/**
 * Returns the path or URL that a server would open if it were started here, or undefined if a
 * variable is missing.
 */
export function locationFrom({ name }: Server, setting: Setting): string | undefined {
  return (
    process.env[variableFor(name, "database")] ||
    (typeof setting === "string" ? setting : process.env[setting.env] || setting.default)
  );
}
