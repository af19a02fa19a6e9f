import type { Identity } from "../access/identity.js";
import type { Change } from "../values/change.js";
import type { Table } from "../values/table.js";

/** One call of a tool that writes. */
export interface AuditEntry {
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
  write(call: AuditEntry): void;
}
