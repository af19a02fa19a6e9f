import type { Identity } from "../access/identity.js";
import type { Change } from "../values/change.js";
import type { Table } from "../values/table.js";

/** One call of a tool that writes. */
export interface AuditEntry {
  readonly request: string;
  readonly caller: Identity;
  readonly tool: string;
  /** The arguments that identify a record. */
  readonly key: Readonly<Record<string, unknown>>;
  /** All arguments. They are logged in place of the changes if a tool bypasses the repositories. */
  readonly args: Readonly<Record<string, unknown>> | undefined;
  readonly outcome: string;
  readonly changes: readonly Change[];
  /** An argument is redacted if it is named like a hidden field of these tables. */
  readonly tables: readonly Table[];
}

export interface AuditLog {
  /** Throws if the log is not writable. */
  open(): void;
  write(call: AuditEntry): void;
}
