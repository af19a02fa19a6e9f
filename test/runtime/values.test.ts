import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../src/runtime/text/fold.js";
import { truncateRecord, jsonLength } from "../../src/runtime/tools/truncate.js";
import { Checker } from "../../src/runtime/values/check.js";
import { decimalKey } from "../../src/runtime/values/decimal.js";
import { scalarTypes } from "../../src/runtime/values/field-types.js";

const seeded = { seed: 1, numRuns: 500 };

test("decimal keys sort as the numbers do", () => {
  const units = fc.oneof(fc.bigInt(-2000n, 2000n), fc.bigInt());
  const property = fc.property(units, units, fc.nat(30), (a, b, places) => {
    const [left, right] = [a, b].map((it) => decimalKey(`${it}e-${places}`));
    expect([left < right, left === right]).toEqual([a < b, a === b]);
  });
  fc.assert(property, seeded);
});

test("any input gives a value or a problem, and a value that is checked again stays the same", () => {
  const field = fc.record({ type: fc.constantFrom(...scalarTypes), list: fc.boolean() });
  const input = fc.oneof(
    fc.jsonValue(),
    fc.double().map(String),
    fc.date({ noInvalidDate: true }).map((it) => it.toISOString()),
    fc.base64String(),
  );
  const property = fc.property(field, input, (rules, given) => {
    const checker = new Checker("new");
    const value = checker.value(rules, given, "x");
    if (checker.problems.length > 0) return;
    expect(value).toBeDefined();
    expect(new Checker("new").value(rules, value, "x")).toEqual(value);
  });
  fc.assert(property, { ...seeded, numRuns: 3000 });
});

test("a record that is cut fits, with its hint", () => {
  const fields = { a: { type: "text" }, b: { type: "json" }, c: { type: "string", list: true } };
  const long = fc
    .tuple(fc.string({ unit: "binary", minLength: 1 }), fc.nat(400))
    .map(([text, times]) => text.repeat(times));
  const property = fc.property(
    fc.record({ a: long, b: fc.dictionary(fc.string(), long), c: fc.array(long) }),
    (whole) => {
      const { record, hint } = truncateRecord(fields, whole, 1000);
      expect(jsonLength({ ...record, hint })).toBeLessThanOrEqual(1000);
      expect(hint === undefined).toBe(jsonLength(whole) <= 1000);
    },
  );
  fc.assert(property, { ...seeded, numRuns: 200 });
});

test.for([
  ["Москва", "москва"],
  ["Ёлка", "елка"],
  ["São Paulo", "SAO PAULO"],
  ["Straße", "STRASSE"],
  ["İstanbul", "istanbul"],
  ["ΟΔΌΣ", "οδος"],
  ["Łódź", "lodz"],
])("%s folds like %s", ([a, b]) => {
  expect(fold(a)).toBe(fold(b));
});
