import type { ErrorCode } from "../runtime/common/errors.js";
import type { JsonSchema } from "../runtime/values/json-schema.js";
import type { Values } from "../runtime/values/json.js";

// What passes between the workbench and its page, which is compiled against these types.

export interface State {
  /** From the working directory. */
  readonly spec: string;
  readonly isLoading: boolean;
  readonly problems: readonly Problem[];
  /** The last server that started. */
  readonly server: ServerView | undefined;
  /** It is not what the files say now, as those have errors. */
  readonly isStale: boolean;
  /** Its process has ended by itself. */
  readonly hasStopped: boolean;
  /** Completes "the server …": "exited with code 3". */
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
  /** For `lint.ignore`. */
  readonly at: string | undefined;
  readonly places: readonly { readonly label: string; readonly frame: string | undefined }[];
  /** What the server printed. */
  readonly output?: string;
}

export interface ServerView {
  /** Counts the starts. */
  readonly run: number;
  readonly name: string;
  readonly version: string;
  readonly instructions: string;
  /** With commas between several. */
  readonly role: string | undefined;
  /** Each as `name=value`. */
  readonly claims: readonly string[];
  /** Those that the role's rules or tools read, and that were not given. */
  readonly missingClaims: readonly string[];
  /** Where its records come from, as a sentence. */
  readonly data: string;
  /** The records are the data files', and not a database's. */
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
  /** All that the server says of it, as JSON. */
  readonly definition: string;
  readonly annotations: {
    readonly readOnlyHint?: boolean;
    readonly destructiveHint?: boolean;
    readonly idempotentHint?: boolean;
    readonly openWorldHint?: boolean;
  };
  /** False where a model finds it on demand. */
  readonly isListed: boolean;
  readonly confirms: boolean;
  /** Why it cannot run here. */
  readonly obstacle: string | undefined;
  /** Those that it really calls, itself or through the tools that it runs. */
  readonly apis: readonly string[];
  /** The inputs of the spec's examples. */
  readonly examples: readonly Values[];
  /** `shown` is what hosts give a model, and holds `description`; `whole` is what is sent. */
  readonly tokens: { readonly description: number; readonly shown: number; readonly whole: number };
}

export interface ResourceView {
  readonly name: string;
  /** With `{name}` for each variable. */
  readonly uri: string;
  readonly description: string | undefined;
  readonly mimeType: string | undefined;
  /** What its contents come from: the spec's text or a file, or records with or without a data file. */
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
    /** The entity that it refers to. */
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
  /** `reload`: the server said nothing, but the one that replaced it has other contents. */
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
  /** `isAll` replaces those that the page has. */
  | { readonly traffic: readonly Message[]; readonly isAll: boolean };

export const maxMessages = 500;

/** Follows the reason why a write got no reply. */
export const uncertainWrite =
  "The write may have happened all the same. Check before you call again.";

export interface Measurement {
  readonly tokens: number;
  readonly ms: number;
}

export interface Reply {
  readonly text: string;
  readonly isError: boolean;
  readonly result: Values | undefined;
}

/** As the spec has it. */
export type Example = { readonly input: Values } & (
  | { readonly expect: Values }
  | { readonly error: ErrorCode }
);

/** A call, and what is asked of it before it may be copied as an example. */
export interface ExampleCandidate {
  readonly tool: string;
  readonly example: Example;
  /** How the call's circumstances differed from a contract test's, if they did. */
  readonly difference?: string | undefined;
}

export interface CallResult extends Measurement, Reply {
  readonly example:
    | { readonly yaml: string; readonly advice: string; readonly candidate: ExampleCandidate }
    /** Why there can be none. */
    | { readonly reason: string }
    | undefined;
}

/** A resource's contents, or a prompt's message. */
export interface Part {
  readonly label: string;
  readonly mimeType: string | undefined;
  readonly text?: string;
  /** In base64. */
  readonly blob?: string;
}

export interface Rendered extends Measurement {
  readonly parts: readonly Part[];
}

type Texts = Record<string, string>;

/** Each is a POST of `input` to `api/<name>`, beside the page. A failure has the reason as its text. */
export interface Actions {
  call: { input: { tool: string; input: Values }; output: CallResult };
  /** Gives the reason why the example would not pass, if there is one. */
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
