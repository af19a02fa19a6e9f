export const errorCodes = [
  "invalid_input",
  "not_found",
  "conflict",
  "forbidden",
  "unavailable",
  "internal",
] as const;

export type ErrorCode = (typeof errorCodes)[number];

const brand = Symbol.for("mcpgen.ToolError");

/** What is wrong with one value of a call. */
export interface Problem {
  readonly path: string;
  readonly message: string;
}

export interface ToolErrorOptions extends ErrorOptions {
  /** The argument that refers to a record which does not exist. */
  readonly danglingArgument?: string | undefined;
  /** The values that the message is about, if it has nothing else to say. */
  readonly problems?: readonly Problem[] | undefined;
  /** The message says what would work, so the tool's usual advice would mislead. */
  readonly isExplained?: boolean | undefined;
}

/** A failure that the caller can act on. Its message reaches the model as written. */
export class ToolError extends Error {
  readonly code: ErrorCode;
  readonly danglingArgument: string | undefined;
  readonly problems: readonly Problem[] | undefined;
  readonly isExplained: boolean;
  readonly [brand] = true;

  constructor(code: ErrorCode, message: string, options?: ToolErrorOptions) {
    super(message, options);
    this.name = "ToolError";
    this.code = code;
    this.danglingArgument = options?.danglingArgument;
    this.problems = options?.problems;
    this.isExplained = options?.isExplained ?? false;
  }

  /** Handlers in a CommonJS package load a second copy of this class. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && brand in value;
  }

  withAdvice(advice: string | undefined): ToolError {
    return advice === undefined || this.isExplained
      ? this
      : new ToolError(this.code, `${this.message} ${advice}`, { cause: this });
  }
}

/** Explains to the operator why the server cannot start. */
export class StartError extends Error {
  override name = "StartError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns retry advice for an API request whose outcome is unknown. */
export function retryAdvice(isWrite: boolean): string {
  return isWrite
    ? "The request may have taken effect; check before you retry it."
    : "It only reads, so a retry is safe.";
}
