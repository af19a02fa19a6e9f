import { messageOf } from "../../common/errors.js";
import type { DataErrorKind } from "../../sql/data-error.js";
import { driverErrorOf } from "../outages.js";
import { failedWith } from "./errors.js";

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

/** Returns SQL that gives the value, or makes the statement fail if the test is true. */
export function failingIf(test: string, reason: Reason, value: string): string {
  return `(case when exp(${firstNumber + reasons.indexOf(reason)} * ((${test}) is true)) then ${value} end)`;
}

/** Returns why a statement overflowed, if it did. */
export function failureIn(error: unknown): Reason | undefined {
  if (!failedWith(error, overflow)) return undefined;
  const [, number] = /^[^']*'exp\(+(\d{5}) \* /.exec(messageOf(driverErrorOf(error))) ?? [];
  return reasons[Number(number) - firstNumber] ?? "outOfRange";
}

/** Marks a statement that computes values. Its result is wrong if it has one of `faultyWarnings`. */
export const checkedMarker = "/* checked */";

/** The errors of marked statements. In a write, some of the same numbers mean something else. */
export const computingErrors = new WeakSet<object>();

/** The warnings that mean a wrong result. A statement that has several fails with the first listed. */
export const faultyWarnings = [1365, 1264, 1916, 1441, 1411, 1292, 1301, 1260, 1139, 1931];
