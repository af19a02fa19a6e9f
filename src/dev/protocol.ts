import type { ErrorCode } from "../runtime/common/errors.js";
import type { JsonSchema } from "../runtime/values/json-schema.js";
import type { Values } from "../runtime/values/json.js";

// The messages between the workbench and its page. The page is compiled against these types.

export interface State {
  /** The spec's path, relative to the working directory. */
  readonly spec: string;
  readonly isLoading: boolean;
  readonly problems: readonly Problem[];
  /** The last server that started. */
  readonly server: ServerView | undefined;
  /** Whether the server is older than the files, because they now have errors. */
  readonly isStale: boolean;
  /** Whether the server's process exited on its own. */
  readonly hasStopped: boolean;
  /** How the process ended, as a phrase such as "exited with code 3". */
  readonly exitReason: string | undefined;
  readonly subscriptions: readonly string[];
  readonly notices: readonly Notice[];
  readonly questions: readonly Question[];
}

export interface Problem {
  readonly severity: "error" | "warning";
  readonly code: string;
  readonly message: string;
  readonly hint: string | undefined;
  /** The `at` value to use in `lint.ignore`. */
  readonly at: string | undefined;
  readonly places: readonly { readonly label: string; readonly frame: string | undefined }[];
  /** What the server printed. */
  readonly output?: string;
}

export interface ServerView {
  /** The number of this run. It increases with each start. */
  readonly run: number;
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** The caller's roles, separated by commas. */
  readonly role: string | undefined;
  /** The caller's claims, each as `name=value`. */
  readonly claims: readonly string[];
  /** The claims that the role's rules or tools read but that were not given. */
  readonly missingClaims: readonly string[];
  /** A sentence that says where the records come from. */
  readonly data: string;
  /** Whether the records come from the data files rather than from a database. */
  readonly isFromFiles: boolean;
  readonly tools: readonly ToolView[];
  readonly resources: readonly ResourceView[];
  readonly prompts: readonly PromptView[];
  readonly entities: readonly EntityView[];
  readonly cost: CostView;
}

export interface ToolView {
  readonly name: string;
  readonly title: string | undefined;
  readonly description: string;
  readonly inputSchema: JsonSchema;
  /** The tool's full listing, as JSON. */
  readonly definition: string;
  readonly annotations: {
    readonly readOnlyHint?: boolean;
    readonly destructiveHint?: boolean;
    readonly idempotentHint?: boolean;
    readonly openWorldHint?: boolean;
  };
  /** False if a model discovers the tool on demand. */
  readonly isListed: boolean;
  /** Whether it is a tool of on-demand discovery, which finds or calls the others. */
  readonly isDispatcher: boolean;
  /** What the caller's query can name, if the tool takes one. */
  readonly tables: readonly TableView[] | undefined;
  readonly confirms: boolean;
  /** Why the tool cannot run in the workbench. */
  readonly obstacle: string | undefined;
  /** The real APIs that the tool calls, directly or through the tools that it runs. */
  readonly apis: readonly string[];
  /** The inputs of the spec's examples. */
  readonly examples: readonly Values[];
  /**
   * `shown` counts what hosts give a model, including `description`. `whole` counts all that is
   * sent.
   */
  readonly tokens: { readonly description: number; readonly shown: number; readonly whole: number };
}

/** The names are written as a query must have them. */
export interface TableView {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: string }[];
}

export interface ResourceView {
  readonly name: string;
  /** The URI, or its template. */
  readonly uri: string;
  readonly description: string | undefined;
  readonly mimeType: string | undefined;
  /**
   * Where the contents come from: text in the spec or a file, or records with or without a data
   * file.
   */
  readonly source: "text" | "records" | "data file";
}

export interface PromptView {
  readonly name: string;
  readonly description: string | undefined;
  readonly arguments: readonly {
    readonly name: string;
    readonly description?: string | undefined;
    readonly required?: boolean | undefined;
  }[];
}

export interface EntityView {
  readonly name: string;
  readonly fields: readonly {
    readonly name: string;
    readonly type: string;
    readonly isKey: boolean;
    readonly isHidden: boolean;
    /** The entity that the field refers to. */
    readonly ref: string | undefined;
  }[];
}

export interface CostView {
  readonly tokenizer: string;
  readonly instructions: number;
  readonly toolList: { readonly shown: number; readonly whole: number };
  readonly budget: { readonly toolList?: number | undefined; readonly result?: number | undefined };
  readonly results: readonly {
    readonly tool: string;
    readonly tokens: number;
    readonly source: "data" | "samples";
    readonly rows?: number;
    readonly fields: readonly { readonly name: string; readonly saves: number }[];
  }[];
}

export interface Notice {
  readonly id: number;
  readonly time: number;
  readonly uri: string;
  /** `reload` means that no notification was sent, but the contents differ after a reload. */
  readonly cause: "notification" | "reload";
}

export interface Question {
  readonly id: number;
  readonly message: string;
}

export interface Message {
  readonly id: number;
  readonly time: number;
  /** `log` is the server's standard error. */
  readonly direction: "sent" | "received" | "log";
  readonly summary: string;
  readonly isError: boolean;
  readonly text: string;
}

export type Event =
  | { readonly state: State }
  /** If `isAll` is true, these messages replace those that the page has. */
  | { readonly traffic: readonly Message[]; readonly isAll: boolean };

export const maxMessages = 500;

/** The advice that is appended to the error when a write gets no reply. */
export const uncertainWrite = "The write may have happened anyway. Check before you call again.";

export interface Measurement {
  readonly tokens: number;
  readonly ms: number;
}

export interface Reply {
  /** Each `data` is in base64. */
  readonly images: readonly { readonly mimeType: string; readonly data: string }[];
  /** The embedded resources that are binary, with their content in base64. */
  readonly files: readonly { readonly uri: string; readonly data: string }[];
  readonly text: string;
  readonly isError: boolean;
  readonly result: Values | undefined;
}

/** An example as it is written in the spec. */
export type Example = { readonly input: Values } & (
  | { readonly expect: Values }
  | { readonly error: ErrorCode }
);

/** A call that must pass a rehearsal before it can be copied as an example. */
export interface ExampleCandidate {
  readonly tool: string;
  readonly example: Example;
  /** How the call's conditions differed from a contract test's, if they did. */
  readonly difference?: string | undefined;
}

export interface CallResult extends Measurement, Reply {
  readonly example:
    | { readonly yaml: string; readonly advice: string; readonly candidate: ExampleCandidate }
    /** The reason why the call cannot be an example. */
    | { readonly reason: string }
    | undefined;
}

/** A resource's contents, or a prompt's message. */
export interface Part {
  readonly label: string;
  readonly mimeType: string | undefined;
  readonly text?: string;
  /** Binary contents, in base64. */
  readonly blob?: string;
}

export interface Rendered extends Measurement {
  readonly parts: readonly Part[];
}

type Texts = Record<string, string>;

/**
 * Each action is a POST of `input` to `api/<name>`, relative to the page. A failed response has the
 * reason as its body.
 */
export interface Actions {
  call: { input: { tool: string; input: Values }; output: CallResult };
  /** Returns the reason why the example would fail, or null if it would pass. */
  rehearse: { input: ExampleCandidate; output: string | null };
  read: { input: { uri: string }; output: Rendered };
  prompt: { input: { name: string; given: Texts }; output: Rendered };
  complete: {
    input: { of: "resource" | "prompt"; owner: string; name: string; given: Texts };
    output: string[];
  };
  subscribe: { input: { uri: string; isOn: boolean }; output: void };
  answer: { input: { id: number; isYes: boolean }; output: void };
  restart: { input: object; output: void };
  clear: { input: object; output: void };
}
