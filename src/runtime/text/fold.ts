// Latin, Greek and Cyrillic accents and the optional vowel points of Hebrew and Arabic. Other
// marks, such as Thai vowels and Japanese voicing, make a different word, so they stay.
export const accents = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;

// Letters that Unicode does not decompose, but that people type as their plain twins.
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

/** The form in which texts are compared when case and accents do not count. */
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
