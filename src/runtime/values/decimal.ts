const numeral = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,3}))?$/;
const maxDigits = 1000;

/** Removes a numeral's exponent, plus sign and leading zeros, and keeps its decimal places. */
export function normalizeDecimal(text: string): string | undefined {
  const match = text.length <= maxDigits ? numeral.exec(text) : null;
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", exponent = "0"] = match;
  if (whole + fraction === "") return undefined;

  const point = whole.length + Number(exponent);
  const digits = "0".repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, "0");
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, "") || "0";
  const after = digits.slice(Math.max(0, point));
  const minus = sign === "-" && /[1-9]/.test(digits) ? "-" : "";
  const plain = minus + before + (after && `.${after}`);
  return plain.length <= maxDigits ? plain : undefined;
}

/**
 * Returns the number with exactly `scale` decimal places, or undefined if that would drop a digit.
 */
export function withScale(decimal: string, scale: number): string | undefined {
  const [whole = "", fraction = ""] = decimal.split(".");
  if (/[1-9]/.test(fraction.slice(scale))) return undefined;
  return scale === 0 ? whole : `${whole}.${fraction.slice(0, scale).padEnd(scale, "0")}`;
}

/** Restores the trailing zeros of a field's scale, which not every engine keeps. */
export function paddedToScale(decimal: string, scale = 0): string {
  const [whole = "", fraction = ""] = decimal.split(".");
  return fraction.length < scale ? `${whole}.${fraction.padEnd(scale, "0")}` : decimal;
}

/** Returns a string that sorts as the number does, and is the same for 1.5 and 1.50. */
export function decimalKey(text: string): string | undefined {
  const plain = normalizeDecimal(text);
  return plain === undefined ? undefined : numeralKey(plain);
}

/** Like `decimalKey`, for a numeral that is already normalized. */
export function numeralKey(plain: string): string {
  const isNegative = plain.startsWith("-");
  const [whole = "", fraction = ""] = plain.slice(Number(isNegative)).split(".");
  let places = fraction.length;
  while (fraction[places - 1] === "0") places--;
  const key = String(whole.length).padStart(4, "0") + whole + fraction.slice(0, places);
  // Among negatives the larger magnitude comes first, and "~" puts -1 after -1.5.
  return isNegative ? `n${key.replace(/\d/g, (digit) => String(9 - Number(digit)))}~` : `p${key}`;
}

/** Whether a JavaScript number keeps every digit of this numeral. */
export function fitsDouble(text: string): boolean {
  const key = decimalKey(text);
  return key !== undefined && key === decimalKey(String(Number(text)));
}

/** Converts a numeral to an integer and a scale: 1.25 is 125 units with 2 places. */
function unitsOf(text: string): { units: bigint; places: number } {
  const [whole = "0", fraction = ""] = (normalizeDecimal(text) ?? text).split(".");
  return { units: BigInt(whole + fraction), places: fraction.length };
}

/** Returns a string that sorts as the quotient does, to 40 decimal places beyond the dividend's. */
export function quotientKey(dividend: string, divisor: bigint): string | null {
  const { units, places } = unitsOf(dividend);
  return decimalKey(`${(units * 10n ** 40n) / divisor}e-${Math.min(places + 40, 999)}`) ?? null;
}

export function addDecimals(a: string, b: string): string {
  const [left, right] = [unitsOf(a), unitsOf(b)];
  const places = Math.max(left.places, right.places);
  const units = [left, right].reduce(
    (sum, it) => sum + it.units * 10n ** BigInt(places - it.places),
    0n,
  );
  return normalizeDecimal(`${units}e-${places}`) ?? "0";
}

const extraPlaces = 6;

/**
 * Divides with up to six more decimal places than the dividend, and rounds halves away from zero.
 */
export function divideDecimal(dividend: string, divisor: bigint): string {
  const { units, places } = unitsOf(dividend);
  const doubled = (2n * units * 10n ** BigInt(extraPlaces)) / divisor;
  const rounded = (doubled + (doubled < 0n ? -1n : 1n)) / 2n;
  return (normalizeDecimal(`${rounded}e-${places + extraPlaces}`) ?? "0")
    .replace(/0{1,6}$/, "")
    .replace(/\.$/, "");
}

/** SQL gives a quotient 16 or more decimal places, whatever its value. */
export function withoutQuotientZeros(decimal: string): string {
  return /\.\d{12}/.test(decimal) ? decimal.replace(/\.?(?<!0)0+$/, "") : decimal;
}
