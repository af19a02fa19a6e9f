import type { Setting } from "../runtime/common/setting.js";

export function settingOf(
  setting: string | { env: string; default?: string | undefined },
): Setting {
  return typeof setting === "string"
    ? setting
    : { env: setting.env, ...(setting.default !== undefined && { default: setting.default }) };
}
