import type { Sources } from "../spec/sources.js";
import type { ToolStyle } from "./tool-styles.js";

/** The input of an importer. */
export interface ImportRequest {
  /** An absolute path, or a URL. */
  readonly source: string;
  /** The server's name. */
  readonly name: string;
  /** The path of the spec to write. Paths in the spec are relative to it. */
  readonly specFile: string;
  /** Whether to include tools that write. */
  readonly write: boolean;
  /** Undefined leaves the choice to the number of entities. */
  readonly tools: ToolStyle | undefined;
  /** Which of the source's tables or operations to include. */
  readonly selection: { readonly only: readonly string[]; readonly exclude: readonly string[] };
  readonly schema: string | undefined;
  /** The character encoding of a data file that is not UTF-8. */
  readonly encoding?: string | undefined;
  readonly sources: Sources;
}

/** A spec that has not been printed as YAML yet. */
export interface Draft {
  /** The keys that follow `mcpgen` and `name`. A property that is `undefined` is left out. */
  readonly spec: object;
  /** One sentence for each thing in the source that the spec omits or changes. */
  readonly omissions: readonly string[];
  /** What the user must do before the server can start. */
  readonly steps?: readonly string[];
  /** Set if the source is too large to be an entity's `data`, so that the server must `load` it. */
  readonly toLoad?: { readonly entity: string; readonly encoding: string | undefined };
}

/** The value of a key that has a comment above it. */
export class Commented<Value> {
  readonly value: Value;
  readonly lines: readonly string[];

  constructor(value: Value, ...lines: string[]) {
    this.value = value;
    this.lines = lines;
  }
}
