import type { Auth } from "../access/authentication.js";
import type { Prompt } from "../resources/prompt.js";
import type { Resource } from "../resources/resource.js";
import type { Discovery } from "../tools/directory.js";
import type { Tool } from "../tools/tool.js";
import type { AuditLog } from "./audit.js";

export interface ServerDefinition<Store> {
  readonly info: {
    readonly name: string;
    readonly version: string;
    readonly title?: string;
    readonly description?: string;
  };
  readonly instructions: string;
  readonly limits: {
    /** The most characters in one result. */
    readonly resultChars: number;
    readonly timeoutMs: number;
    /** For each authenticated caller. */
    readonly callsPerMinute?: number;
  };
  readonly auth?: Auth;
  /** Present where anything is restricted by role: the roles, and the claims that the rules read. */
  readonly access?: { readonly roles: readonly string[]; readonly claims?: readonly string[] };
  readonly audit?: AuditLog;
  readonly tools: readonly Tool<Store>[];
  readonly toolsets?: { readonly [name: string]: readonly Tool<Store>[] };
  /** Default: every tool is listed. */
  readonly discovery?: Discovery;
  readonly resources?: readonly Resource<Store>[];
  readonly prompts?: readonly Prompt<Store>[];
}

/** How a server is started. */
export interface ServerOptions {
  /** Tools that write are neither listed nor callable. */
  readonly readOnly?: boolean | undefined;
  /** Only the tools of these toolsets are. */
  readonly toolsets?: readonly string[] | undefined;
  /** Who the caller is where nobody is authenticated, as over stdio. Roles are joined by commas. */
  readonly role?: string | undefined;
  readonly claims?: Readonly<Record<string, unknown>> | undefined;
  /** Logs a line for each call, and not only for those that the server fails. */
  readonly logCalls?: boolean | undefined;
  /** `false` for a throwaway store, whose writes are nobody's concern. */
  readonly audit?: boolean | undefined;
}
