import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { packageFolder } from "../emit/templates.js";
import { fingerprintOf, type PackageFiles, packageFiles } from "../workspace/package-files.js";
import { ownPackage } from "../workspace/package.js";
import { ownRuntimeFolder, ownRuntimeRange, vendoredRange } from "../workspace/runtime-package.js";
import { remoteOrigin } from "./origin.js";
import { tarball } from "./tarball.js";

/** How a project depends on mcpgen or its runtime. */
export interface Source {
  readonly range: string;
  /** The tarball that the range names, if the project does not have it yet. */
  readonly file?: readonly [path: string, content: Uint8Array];
}

export const mcpgenFolder = fileURLToPath(packageFolder);

/** Returns the path of the tarball that a range names, if mcpgen packed it. */
export function vendoredPath(range: string | undefined): string | undefined {
  return /^file:(vendor\/mcpgen-(?:runtime-)?\d[\w.-]*\.tgz)$/.exec(range ?? "")?.[1];
}

function vendored(root: string, range: string, files: () => PackageFiles): Source {
  const path = range.replace("file:", "");
  return existsSync(join(root, path)) ? { range } : { range, file: [path, tarball(files())] };
}

export function runtimeSource(root: string): Source {
  return vendored(root, ownRuntimeRange(), () => packageFiles(ownRuntimeFolder, ["dist"]));
}

/** A copy that came from this machine is packed into the project, so that its CI can install it. */
export function mcpgenSource(root: string): Source {
  const range = remoteOrigin(mcpgenFolder);
  if (range !== undefined) return { range };
  const files = packageFiles(mcpgenFolder, ownPackage.files);
  return vendored(root, vendoredRange("mcpgen", fingerprintOf(files)), () => files);
}
