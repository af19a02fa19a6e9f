import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { redactArguments, redactChange, secretNameMatcher } from "../access/redaction.js";
import { messageOf, StartError } from "../common/errors.js";
import { log } from "../common/log.js";
import { type Setting, resolveSetting } from "../common/setting.js";
import type { AuditEntry, AuditLog } from "../server/audit.js";
import { shorten } from "../text/wording.js";
import { projectRoot } from "./project-root.js";

const maxTextLength = 2000;

/** Writes a JSON line for each call, to standard error or to the end of a file. */
export function auditLog(file?: { readonly root: URL; readonly path: Setting }): AuditLog {
  let path: string | undefined;
  return {
    open() {
      if (!file) return;
      path = resolve(projectRoot(file.root), resolveSetting(file.path, "the audit log's path"));
      try {
        mkdirSync(dirname(path), { recursive: true });
        appendFileSync(path, "", { mode: 0o600 });
      } catch (error) {
        throw new StartError(`Cannot write the audit log: ${messageOf(error)}`);
      }
    },
    write(call) {
      const line = `${JSON.stringify(entryOf(call), (_, it: unknown) => (typeof it === "string" ? shorten(it, maxTextLength) : it))}\n`;
      try {
        // The file is opened for each line, so that it can be rotated.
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
}: AuditEntry): object {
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
      ? { changes: changes.map(redactChange) }
      : isKeyed
        ? { key: redactArguments(key, () => false) }
        : args && { arguments: redactArguments(args, secretNameMatcher(tables)) }),
  };
}
