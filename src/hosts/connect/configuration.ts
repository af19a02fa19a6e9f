import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { mapFields } from "../../runtime/values/field.js";
import { isObject } from "../../runtime/values/json.js";
import type { Connection } from "./entry.js";
import { JsoncDocument } from "./jsonc-document.js";

/** The location of an entry in a host's configuration file. */
export interface EntryLocation {
  readonly file: string;
  readonly section: string;
  readonly name: string;
  /** Whether an existing entry may be replaced entirely. */
  readonly replace: boolean;
}

export interface MergeResult {
  readonly text: string;
  readonly isChanged: boolean;
  /** The entry's environment variables, including those that the user added. */
  readonly env: Readonly<Record<string, string>>;
}

/**
 * Returns the host's file with the entry merged in. The user's additions to an existing entry are
 * kept.
 */
export function mergeEntry(
  { file, section, name, replace }: EntryLocation,
  connection: Connection,
): MergeResult {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  if (!isUtf8(bytes))
    throw new CannotRunError(`${file} is not UTF-8`, "nothing was written; save it as UTF-8");
  const before = bytes.toString();
  const settings = new JsoncDocument(file, before);
  const at = (...keys: string[]) => [section, name, ...keys];
  if (replace || settings.get(at()) === undefined) settings.set(at(), connection.entry);

  const args = settings.get(at("args"));
  if (!Array.isArray(args) || !connection.programs.some((program) => args.includes(program))) {
    throw new CannotRunError(
      `${file} has another server called ${code(name)}`,
      "give this one a `--name`, or drop the other with `--replace`",
    );
  }
  const { env = {}, ...command } = connection.entry;
  for (const [key, value] of Object.entries(command)) settings.set(at(key), value);
  for (const [variable, reference] of Object.entries(env)) {
    const path = at("env", variable);
    if (settings.get(path) === undefined) settings.set(path, reference);
  }
  const all = settings.get(at("env"));
  return {
    text: settings.text,
    isChanged: settings.text !== before,
    env: isObject(all) ? mapFields(all, String) : {},
  };
}
