import { messageOf } from "../../common/errors.js";
import type { DataErrorKind } from "../../sql/data-error.js";
import { causeOf, failedWith } from "./errors.js";

// An expression cannot raise an error of its own. So it overflows, with a number that the message repeats.

const reasons = [
  "divisionByZero",
  "outOfRange",
  "invalidNumber",
  "invalidTime",
  "invalidArgument",
  "textTooLong",
] as const satisfies DataErrorKind[];

type Reason = (typeof reasons)[number];

const firstNumber = 71_000;

const overflow = 1690;

/** A value, unless the test is true: then the statement fails. */
export function failingIf(test: string, reason: Reason, value: string): string {
  return `(case when exp(${firstNumber + reasons.indexOf(reason)} * ((${test}) is true)) then ${value} end)`;
}

/** Returns why a statement overflowed, if it did. */
export function failureIn(error: unknown): Reason | undefined {
  if (!failedWith(error, overflow)) return undefined;
  const [, number] = /^[^']*'exp\(+(\d{5}) \* /.exec(messageOf(causeOf(error))) ?? [];
  return reasons[Number(number) - firstNumber] ?? "outOfRange";
}

/** Stands in a statement that computes, and so must not be believed if it has certain warnings. */
export const checkedMarker = "/* checked */";

/** The errors of such statements. A write has some of the same numbers, and they mean something else there. */
export const computingErrors = new WeakSet<object>();

/** Those warnings. A statement that has several fails with the first in this list. */
export const faultyWarnings = [1365, 1264, 1916, 1441, 1411, 1292, 1301, 1260, 1139, 1931];
