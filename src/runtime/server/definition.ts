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
    /** The maximum number of characters in one result. */
    readonly resultChars: number;
    readonly timeoutMs: number;
    /** The limit applies to each authenticated caller. Default: 6,000. */
    readonly callsPerMinute?: number;
  };
  readonly auth?: Auth<Store>;
  /**
   * The roles, and the claims that their rules read. This is set if anything is restricted by role.
   */
  readonly access?: { readonly roles: readonly string[]; readonly claims?: readonly string[] };
  readonly audit?: AuditLog;
  readonly tools: readonly Tool<Store>[];
  readonly toolsets?: { readonly [name: string]: readonly Tool<Store>[] };
  /** Default: every tool is listed. */
  readonly discovery?: Discovery;
  readonly resources?: readonly Resource<Store>[];
  readonly prompts?: readonly Prompt<Store>[];
}

/** The options that a server is started with. */
export interface ServerOptions {
  /** Tools that write are neither listed nor callable. */
  readonly readOnly?: boolean | undefined;
  /** Only the tools of these toolsets are listed and callable. */
  readonly toolsets?: readonly string[] | undefined;
  /** The caller's roles, separated by commas, when there is no authentication, as over stdio. */
  readonly role?: string | undefined;
  readonly claims?: Readonly<Record<string, unknown>> | undefined;
  /** Logs a line for every call, and not only for server errors. */
  readonly logCalls?: boolean | undefined;
  /** Set this to `false` for a temporary store, whose writes need no audit. */
  readonly audit?: boolean | undefined;
}
