export const runtimePackage = "mcpgen-runtime";

/** The runtime's entry points besides its main one. */
export type RuntimeEntry =
  | "client"
  | "files"
  | "jwt"
  | "main"
  | "postgres"
  | "sqlite"
  | "testing"
  | "yaml";

export function runtimeModule(entry?: RuntimeEntry): string {
  return entry === undefined ? runtimePackage : `${runtimePackage}/${entry}`;
}
