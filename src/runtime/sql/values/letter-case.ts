/* PostgreSQL maps each character to one character, whatever stands beside it. */

export function lower(text: string): string {
  // These are the only two that JavaScript maps otherwise.
  return (/[İΣ]/.test(text) ? text.replaceAll("İ", "i").replaceAll("Σ", "σ") : text).toLowerCase();
}

function upperCharacter(character: string): string {
  const mapped = character.toUpperCase();
  if (mapped.length === character.length) return mapped;
  // Greek letters with an iota below have a capital of one character too.
  const code = character.charCodeAt(0);
  if (/[ᾀ-ᾇᾐ-ᾗᾠ-ᾧ]/.test(character)) return String.fromCharCode(code + 8);
  return /[ᾳῃῳ]/.test(character) ? String.fromCharCode(code + 9) : character;
}

export function upper(text: string): string {
  const mapped = text.toUpperCase();
  return mapped.length === text.length ? mapped : Array.from(text, upperCharacter).join("");
}

export function initcap(text: string): string {
  return text.replace(
    /([\p{Alphabetic}\p{Nd}])([\p{Alphabetic}\p{Nd}]*)/gu,
    (_, first: string, rest: string) => upper(first) + lower(rest),
  );
}
