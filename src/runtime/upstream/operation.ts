import type { Json, Values } from "../values/json.js";

/** Those that only read, and so may be repeated. */
export const safeMethods = ["GET", "HEAD", "OPTIONS", "QUERY"];
export const methods = [...safeMethods, "POST", "PUT", "PATCH", "DELETE"];

export const places = ["path", "query", "header", "body", "wholeBody"] as const;
export const styles = ["spaceDelimited", "pipeDelimited", "deepObject", "label", "matrix"] as const;

/** How a value is written for the API. */
export interface WireFormat {
  /** Its name there, where that differs. */
  readonly as?: string;
  /** It is a number in JSON, though it travels here as a string. */
  readonly isNumeral?: boolean;
  readonly sendNull?: boolean;
  readonly parts?: { readonly [name: string]: WireFormat };
  readonly isBytes?: boolean;
}

export interface Parameter extends WireFormat {
  readonly in: (typeof places)[number];
  readonly style?: (typeof styles)[number];
  readonly explode?: boolean;
}

/** The request of one tool. */
export interface Operation {
  readonly api: string;
  readonly method: string;
  /** From the API's URL, with `{variables}` and perhaps a fixed query. */
  readonly path: string;
  /** By argument. */
  readonly parameters?: { readonly [argument: string]: Parameter };
  /** Of the body. Default: JSON. */
  readonly contentType?: string;
}

export interface Reply {
  /** Absent where the reply has no body. */
  readonly value?: Json;
  readonly wasWrite: boolean;
}

/** Sends the spec's requests. Only `query` repeats one that failed, and only `execute` may write. */
export interface Requests {
  query(operation: Operation, input: Values): Promise<Reply>;
  execute(operation: Operation, input: Values): Promise<Reply>;
}
