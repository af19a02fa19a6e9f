import { normalizeDecimal } from "../../runtime/values/decimal.js";
import { type Field, isInteger, isNumberInString, isNumeric } from "../../runtime/values/field.js";
import { type Json, textOf } from "../../runtime/values/json.js";

function placesOf(value: Json): number {
  return normalizeDecimal(textOf(value))?.split(".")[1]?.length ?? 0;
}

/** Adds `steps` units of the `places`th decimal place to a number, with exact arithmetic. */
export function shiftDecimal({ type }: Field, value: Json, steps: number, places: number): Json {
  const [whole = "0", fraction = ""] = (normalizeDecimal(textOf(value)) ?? "0").split(".");
  const scale = Math.max(places, fraction.length);
  const units =
    BigInt(whole + fraction.padEnd(scale, "0")) + BigInt(steps) * 10n ** BigInt(scale - places);
  const text = normalizeDecimal(`${units}e-${scale}`) ?? "0";
  return isNumeric({ type }) && !isNumberInString({ type }) ? Number(text) : text;
}

/** Returns a value just above (1) or below (-1) this one, at a precision that suits the field. */
export function adjacentNumber(field: Field, value: Json, side: 1 | -1): Json {
  const isWhole = isInteger(field);
  return shiftDecimal(field, value, side, isWhole ? 0 : (field.scale ?? placesOf(value) + 2));
}
