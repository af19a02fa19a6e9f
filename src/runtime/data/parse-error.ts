import type { Report, Span } from "../values/data-node.js";

/** Ends the parsing of a document at its first error. */
export class ParseError extends Error {
  readonly at: Span;

  constructor(at: Span, message: string) {
    super(message);
    this.at = at;
  }
}

/** Reports a `ParseError` that `parse` throws, and then returns undefined. */
export function tryParse<Result>(parse: () => Result, report: Report): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    report(error.at, error.message);
    return undefined;
  }
}
