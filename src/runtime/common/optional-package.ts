import { StartError } from "./errors.js";

/** Returns a `catch` handler for a dynamic import, which explains that `feature` lacks a package. */
export function explainMissing(name: string, feature: string): (error: unknown) => never {
  return (error) => {
    const code = error instanceof Error && "code" in error ? error.code : undefined;
    // The second code comes from a bundle, which loads what it lacks with `require`.
    if (code !== "ERR_MODULE_NOT_FOUND" && code !== "MODULE_NOT_FOUND") throw error;
    throw new StartError(`${feature} needs the package ${name}. Run: npm install ${name}`, {
      cause: error,
    });
  };
}
