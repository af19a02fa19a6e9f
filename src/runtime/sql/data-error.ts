/** They quote no value, and are the same on every engine. */
export const dataErrors = {
  divisionByZero: "Division by zero. Divide by nullif(x, 0) to get null instead.",
  outOfRange: "A number is out of range for its type.",
  invalidNumber:
    "A value cannot be cast to that type. Leave out such rows, or test them with case.",
  invalidTime: "A date, time or interval is invalid or out of range.",
  invalidArgument: "A function got an argument outside its domain.",
  severalRows:
    "A subquery that is used as a value gave several rows. Use in, an aggregate or limit 1.",
  textTooLong: "A text grew past 100,000 characters, or a pattern or sought text past 1,000.",
} as const;

export type DataErrorKind = keyof typeof dataErrors;

/** A query has met a value that it cannot compute with. */
export class DataError extends Error {
  override name = "DataError";
  readonly kind: DataErrorKind;

  constructor(kind: DataErrorKind) {
    super(dataErrors[kind]);
    this.kind = kind;
  }
}

const isKind = (name: string): name is DataErrorKind => Object.hasOwn(dataErrors, name);

/** Recognizes a `DataError` of which only the message has come back from an engine. */
export function dataErrorIn(message: string): DataErrorKind | undefined {
  return Object.keys(dataErrors)
    .filter(isKind)
    .find((kind) => dataErrors[kind] === message);
}
