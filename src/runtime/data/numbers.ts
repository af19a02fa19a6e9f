/** The character that separates a number's whole part from its fraction. */
export type DecimalMark = "." | ",";

function normalize(text: string): string {
  return text
    .trim()
    .replace(/^−/, "-")
    .replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))/g, "");
}

const ambiguousNumber = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/** Returns whether the text, like `1,234`, is a different number under each decimal mark. */
export function isAmbiguousNumber(text: string): boolean {
  return ambiguousNumber.test(text.trim().replace(/^−/, "-"));
}

/**
 * Returns the number without grouping and with a decimal point, or undefined if it is invalid with
 * this mark.
 */
export function canonicalNumber(text: string, mark: DecimalMark): string | undefined {
  const group = mark === "." ? "," : ".";
  const [whole = "", fraction, extra] = normalize(text).split(mark);
  const grouped = /^[+-]?[1-9]\d{0,2}(?:[.,]\d{2,3})*[.,]\d{3}$/.test(whole);
  const plain =
    (grouped ? whole.replaceAll(group, "") : whole) +
    (fraction === undefined ? "" : `.${fraction}`);
  const valid = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/.test(plain);
  return valid && extra === undefined && (grouped || !whole.includes(group)) ? plain : undefined;
}

/** Returns each decimal mark that is the only possible one for some text. */
export function marksShownBy(texts: Iterable<string>): DecimalMark[] {
  const marks = new Set<DecimalMark>();
  for (const text of texts) {
    if (!/[.,]/.test(text)) continue;
    const [point, comma] = [canonicalNumber(text, "."), canonicalNumber(text, ",")];
    if ((point === undefined) !== (comma === undefined)) marks.add(point === undefined ? "," : ".");
  }
  return [...marks];
}
