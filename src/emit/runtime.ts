import type { StorageTraits } from "../engines/storages.js";

export const runtimePackage = "mcpgen-runtime";

/** The runtime's entry points besides its main one. */
export type RuntimeEntry =
  | StorageTraits["runtimeEntry"]
  | "client"
  | "explore"
  | "jwt"
  | "main"
  | "testing"
  | "workbook"
  | "yaml";

export function runtimeModule(entry?: RuntimeEntry): string {
  return entry === undefined ? runtimePackage : `${runtimePackage}/${entry}`;
}
