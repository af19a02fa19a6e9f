import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { foldersUpFrom } from "../diagnostics/paths.js";
import { bundle, writeBundle } from "../hosts/bundle/bundle.js";
import { mergeEntry } from "../hosts/connect/configuration.js";
import { connectionFor, type EntryOptions } from "../hosts/connect/entry.js";
import { hosts } from "../hosts/connect/hosts.js";
import { verifyEntry, envFileHint } from "../hosts/connect/verify.js";
import { replaceFile } from "../hosts/files.js";
import type { HostName } from "../hosts/names.js";
import { formatCount, joinList } from "../runtime/text/wording.js";
import type { SpecOptions } from "./select-server.js";
import { withServer } from "./servers.js";

interface Options extends SpecOptions, EntryOptions {
  readonly host: HostName;
  readonly write: boolean;
  readonly replace?: boolean | undefined;
  readonly name?: string | undefined;
  readonly config?: string | undefined;
  readonly workspace?: string | undefined;
}

export function run(options: Options): Promise<number> {
  const host = hosts[options.host];
  return withServer(options, async (project, server) => {
    // If the command runs in a folder above the project, such as a repository's root, the editor
    // opens that folder.
    const opened = resolve(options.workspace ?? ".");
    const workspace = foldersUpFrom(project.root).includes(opened) ? opened : project.root;
    if (options.workspace !== undefined && workspace !== opened)
      throw new CannotRunError(`${opened} does not hold the project`);
    const connection = connectionFor(host, { project, server, workspace }, options);
    const slot = {
      file: resolve(options.config ?? host.file(workspace)),
      section: host.section,
      name: options.name ?? server.name,
      replace: options.replace ?? false,
    };
    const planned = options.write ? mergeEntry(slot, connection) : undefined;
    if (options.bundle) writeBundle(await bundle(project, server));
    const count = await verifyEntry(host, connection, planned?.env);

    const { entry, variables, envFile } = connection;
    console.error(`${server.name} starts, and lists ${formatCount(count, "tool")}.`);
    if (envFile !== undefined && !existsSync(envFile) && variables.some((it) => process.env[it]))
      console.error(`Warning: ${envFileHint(host, variables, envFile)}.`);
    else if (variables.length > 0)
      console.error(
        `It reads ${joinList(variables, "and")} from ${envFile ?? `${host.title}'s environment`}.`,
      );
    if (!planned) {
      console.error(`Add this to ${slot.file}, or run again with --write:\n`);
      console.log(JSON.stringify({ [slot.section]: { [slot.name]: entry } }, undefined, 2));
      return 0;
    }
    // The file is read again, because the host may have saved it while the server started.
    const { text, isChanged } = mergeEntry(slot, connection);
    if (isChanged) replaceFile(slot.file, text);
    console.log(isChanged ? `Wrote ${slot.file}. ${host.next}` : `${slot.file} is up to date.`);
    return 0;
  });
}
