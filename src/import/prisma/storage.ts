import { dirname, resolve } from "node:path";
import type { Engine } from "../../database/engine.js";
import { CannotRunError, code, suggest } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { enginesTaking, titlesOf } from "../../engines/keys.js";
import type { ImportRequest } from "../draft.js";
import type { Address } from "./address.js";

/** Returns the database schema to serve. `named` has that of each model with `@@schema`. */
export function chooseSchema(
  { defaultSchema }: Engine,
  { url = "" }: Address,
  named: readonly string[],
  wanted: string | undefined,
): string | undefined {
  if (defaultSchema === undefined) {
    if (wanted === undefined) return undefined;
    throw new CannotRunError(`\`--schema\` is for ${titlesOf(enginesTaking("schema"))}`);
  }
  const usual = new URLSearchParams(/\?([^?@]*)$/.exec(url)?.[1]).get("schema") ?? defaultSchema;
  if (named.length === 0) return wanted ?? usual;
  if (wanted !== undefined && !named.includes(wanted))
    throw new CannotRunError(
      `no model is in the schema ${code(wanted)}`,
      suggest(wanted, [...new Set(named)]),
    );
  return wanted ?? (named.includes(usual) ? usual : named[0]);
}

/** Returns the spec's `storage`, and what the user must do for it to work. A server's URL is never written. */
export function storageOf(
  { name: type, location, defaultSchema }: Engine,
  { variable = "DATABASE_URL", url, folder }: Address,
  schema: string | undefined,
  { specFile, sources }: ImportRequest,
): { storage: object; steps: string[] } {
  if (location.key === "url")
    return {
      storage: {
        type,
        url: { env: variable },
        schema: schema === defaultSchema ? undefined : schema,
        managed: false,
      },
      steps: [`Set ${variable} to the database's URL.`],
    };
  const [, given] = /^file:([^?]+)/.exec(url ?? "") ?? [];
  const file = resolve(folder, given ?? "dev.db");
  const probe = sources.read(file, 0);
  const exists = probe instanceof Uint8Array || probe.code === "too-large";
  const shown = portablePath(process.cwd(), file);
  const steps =
    given === undefined
      ? [`No \`file:\` URL was found, so \`storage.path\` is a guess: ${shown}.`]
      : exists
        ? []
        : [
            `There is no database at ${shown} yet. Create it with Prisma, or change \`storage.path\`.`,
          ];
  return { storage: { type, path: portablePath(dirname(specFile), file), managed: false }, steps };
}
