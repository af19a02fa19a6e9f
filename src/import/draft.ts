import type { Sources } from "../spec/sources.js";

/** What an importer is asked for. */
export interface ImportRequest {
  /** An absolute path, or a URL. */
  readonly source: string;
  /** The server's name. */
  readonly name: string;
  /** Where the spec will be. Its paths start there. */
  readonly specFile: string;
  /** Whether tools that write are wanted. */
  readonly write: boolean;
  /** Which of the source's tables or operations are wanted. */
  readonly selection: { readonly only: readonly string[]; readonly exclude: readonly string[] };
  readonly schema: string | undefined;
  readonly sources: Sources;
}

/** A spec before it is YAML. */
export interface Draft {
  /** The keys that follow `mcpgen` and `name`. A property that is `undefined` is left out. */
  readonly spec: object;
  /** One sentence for each thing in the source that the spec does not hold as it is there. */
  readonly omissions: readonly string[];
  /** What the person must do before the server can start. */
  readonly steps?: readonly string[];
}

/** The value of a key that has a comment above it. */
export class Commented<Value> {
  readonly value: Value;
  readonly comment: string;

  constructor(value: Value, comment: string) {
    this.value = value;
    this.comment = comment;
  }
}
