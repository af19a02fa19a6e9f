import { existsSync } from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { dirname, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { lockfiles } from "./package-manager.js";

// By default Yarn makes no node_modules folder. It keeps packages in zip files, and writes a script
// that teaches Node to find and read them.

interface PnpApi {
  setup(): void;
  resolveToUnqualified(request: string, issuer: string): string | null;
}

/** Returns the path of that script, if the code in `folder` needs one. */
export function pnpScriptFor(folder: string): string | undefined {
  // A project with a lockfile of its own does not belong to the one above it.
  const home = foldersUpFrom(folder).find((it) =>
    lockfiles.some((name) => existsSync(join(it, name))),
  );
  return [join(home ?? folder, ".pnp.cjs")].find((file) => existsSync(file));
}

/** Returns a package's folder, which this process can then read even if Yarn did not start it. */
export function pnpFolder(script: string, from: string, name: string): string | undefined {
  const api: PnpApi = createRequire(script)(script);
  let folder;
  try {
    folder = api.resolveToUnqualified(name, from + sep);
  } catch {
    // Yarn throws for a package that the project does not depend on.
    return undefined;
  }
  if (!process.versions["pnp"]) {
    api.setup();
    syncBuiltinESMExports();
  }
  return folder === null ? undefined : resolve(folder);
}

/** Returns the flags with which a new Node process finds the packages of the code in `folder`. */
export function nodeFlags(folder: string): string[] {
  const script = pnpScriptFor(folder);
  if (script === undefined) return [];
  const loader = pathToFileURL(join(dirname(script), ".pnp.loader.mjs")).href;
  const register = `import { register } from "node:module"; register(${JSON.stringify(loader)});`;
  return ["--require", script, "--import", `data:text/javascript,${encodeURIComponent(register)}`];
}
