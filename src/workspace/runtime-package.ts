import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runtimePackage } from "../emit/runtime.js";
import { packageFolder } from "../emit/templates.js";
import { ownVersion } from "./version.js";

/** The runtime that this mcpgen generates code for, ready to be packed. */
export const ownRuntimeFolder = fileURLToPath(new URL("packages/runtime", packageFolder));

/** The build writes this file, so that no command has to read the whole package. */
const fingerprintFile = "dist/fingerprint";

export function runtimeFingerprint(folder: string): string | undefined {
  const file = join(folder, fingerprintFile);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** Package managers cache a tarball by its name, so other contents must have another name. */
export function vendoredRange(name: string, fingerprint: string | undefined): string {
  return `file:vendor/${name}-${ownVersion}-${fingerprint}.tgz`;
}

/** Returns the dependency range that a project uses for this mcpgen's runtime. */
export function ownRuntimeRange(): string {
  return vendoredRange(runtimePackage, runtimeFingerprint(ownRuntimeFolder));
}
