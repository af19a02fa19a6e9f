import type { Json, Values } from "../values/json.js";

/** The methods that only read, and so may be retried. */
export const safeMethods = ["GET", "HEAD", "OPTIONS", "QUERY"];
export const methods = [...safeMethods, "POST", "PUT", "PATCH", "DELETE"];

export const places = ["path", "query", "header", "body", "wholeBody"] as const;
export const styles = ["spaceDelimited", "pipeDelimited", "deepObject", "label", "matrix"] as const;

/** How a value is written for the API. */
export interface WireFormat {
  /** The name that the API uses, if it differs. */
  readonly as?: string;
  /** Whether the value is sent as a JSON number, although it is held here as a string. */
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
  /** The path relative to the API's URL, with `{variables}` and an optional fixed query. */
  readonly path: string;
  /** The parameters, by argument name. */
  readonly parameters?: { readonly [argument: string]: Parameter };
  /** The content type of the body. Default: JSON. */
  readonly contentType?: string;
}

export interface Reply {
  /** The parsed body. Absent if the reply has none. */
  readonly value?: Json;
  /** The body in base64, if it is a picture. */
  readonly image?: string;
  readonly wasWrite: boolean;
}

/** Sends the spec's requests. Only `query` retries a failed one, and only `execute` may write. */
export interface Requests {
  query(operation: Operation, input: Values): Promise<Reply>;
  execute(operation: Operation, input: Values): Promise<Reply>;
}
