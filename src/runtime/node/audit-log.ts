import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Identity } from "../access/identity.js";
import { bounded, changeOf, secretsOf } from "../access/redaction.js";
import { messageOf, StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import { type Setting, valueOfSetting } from "../common/setting.js";
import { shorten } from "../text/wording.js";
import type { Change } from "../values/change.js";
import type { Table } from "../values/table.js";
import { projectRoot } from "./project-root.js";

/** One call of a tool that writes. */
export interface Audited {
  readonly request: string;
  readonly caller: Identity;
  readonly tool: string;
  /** The arguments that name a record. */
  readonly key: Readonly<Record<string, unknown>>;
  /** All arguments, which stand in for the changes of a tool that writes past the repositories. */
  readonly args: Readonly<Record<string, unknown>> | undefined;
  readonly outcome: string;
  readonly changes: readonly Change[];
  /** An argument that is named like one of their hidden fields is taken to be for it. */
  readonly tables: readonly Table[];
}

export interface AuditLog {
  /** Throws where the log could not be written. */
  open(): void;
  write(call: Audited): void;
}

const longestText = 2000;

/** A JSON line for each call: on standard error, or appended to a file. */
export function auditLog(file?: { readonly root: URL; readonly path: Setting }): AuditLog {
  let path: string | undefined;
  return {
    open() {
      if (!file) return;
      path = resolve(projectRoot(file.root), valueOfSetting(file.path, "the audit log's path"));
      try {
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, "", { mode: 0o600 });
      } catch (error) {
        throw new StartError(`Cannot write the audit log: ${messageOf(error)}`);
      }
    },
    write(call) {
      const line = `${JSON.stringify(entryOf(call), (_, it: unknown) => (typeof it === "string" ? shorten(it, longestText) : it))}\n`;
      try {
        // Opened for each line, so that the file can be rotated.
        if (path !== undefined) return appendFileSync(path, line, { mode: 0o600 });
      } catch (cause) {
        log.error("The audit log cannot be written, so its line follows here", { cause });
      }
      process.stderr.write(line);
    },
  };
}

function entryOf({
  request,
  caller: { id, roles },
  tool,
  key,
  args,
  outcome,
  changes,
  tables,
}: Audited): object {
  const isKeyed = Object.keys(key).length > 0;
  return {
    time: new Date().toISOString(),
    level: "audit",
    request,
    caller: id ?? "local",
    roles,
    tool,
    outcome,
    ...(changes.length > 0
      ? { changes: changes.map(changeOf) }
      : isKeyed
        ? { key: bounded(key, () => false) }
        : args && { arguments: bounded(args, secretsOf(tables)) }),
  };
}
