/** A query's text cannot be bound. The message says what to write instead, where it can. */
export class QueryError extends Error {
  override name = "QueryError";
  /** Counts from 0: in bytes while the query is being bound, and then as an index of its text. */
  position: number | undefined;

  constructor(message: string, position?: number) {
    super(message);
    this.position = position;
  }
}

/** Converts a position in UTF-8 bytes, as the parser counts, to an index of the text. */
export function indexOfByte(text: string, position: number): number {
  return Buffer.from(text).toString("utf8", 0, Math.max(position, 0)).length;
}

export function refuse(message: string, position?: number): never {
  throw new QueryError(message, position);
}

/** Gives an error from `work` this position, unless it has a more exact one. */
export function located<T>(position: number | undefined, work: () => T): T {
  try {
    return work();
  } catch (error) {
    // The parser gives -1 to a node that has no text of its own.
    if (error instanceof QueryError && position !== undefined && position >= 0)
      error.position ??= position;
    throw error;
  }
}
