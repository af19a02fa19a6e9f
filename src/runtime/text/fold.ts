// This matches Latin, Greek and Cyrillic accents and the optional vowel points of Hebrew and
// Arabic. Other marks, such as Thai vowels and Japanese voicing, make a different word, so they
// stay.
export const accents = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;

// Unicode does not decompose these letters, but people type them as their plain equivalents.
export const letterReplacements: Record<string, string> = {
  ø: "o",
  ł: "l",
  đ: "d",
  ħ: "h",
  æ: "ae",
  œ: "oe",
  ß: "ss",
  ς: "σ",
  "’": "'",
};
const replacedLetters = new RegExp(`[${Object.keys(letterReplacements).join("")}]`, "g");

/** Normalizes text for comparisons that ignore case and accents. */
export function fold(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .replace(accents, "")
    .toUpperCase()
    .toLowerCase()
    .replace(replacedLetters, (letter) => letterReplacements[letter] ?? letter)
    .normalize("NFC");
}

export function foldedWords(text: string): string[] {
  return [...new Set(fold(text).split(/\s+/))].filter((word) => word !== "");
}
