import { distance } from "fastest-levenshtein";
import { fold } from "./fold.js";

/** Longer texts are prose, not names, and comparing them takes quadratic time. */
export const maxNameLength = 200;

/** Returns the candidates that `input` could be a misspelling or a part of, best first. */
export function nearest(input: string, candidates: Iterable<string>, count = 1): string[] {
  if (input.length > maxNameLength) return [];
  const target = fold(input).trim();
  const scored: { candidate: string; score: number }[] = [];
  for (const candidate of candidates) {
    const score = matchScore(target, fold(candidate));
    if (score !== undefined) scored.push({ candidate, score });
  }
  scored.sort((a, b) => a.score - b.score);
  const best = scored[0]?.score === 0 ? scored.filter(({ score }) => score === 0) : scored;
  return best.slice(0, count).map(({ candidate }) => candidate);
}

function matchScore(target: string, candidate: string): number | undefined {
  const tolerance = Math.max(1, Math.floor(target.length / 3));
  const gap = Math.abs(target.length - candidate.length);
  if (gap <= tolerance) {
    const edits = distance(target, candidate);
    if (edits <= tolerance && edits < target.length) return edits;
    if (edits === 2 && sortedLetters(target) === sortedLetters(candidate)) return 1;
  }
  const [short, long] =
    target.length < candidate.length ? [target, candidate] : [candidate, target];
  return short.length >= 2 && hasPart(long, short) ? tolerance + gap : undefined;
}

/** Gives the same result for texts that differ by swapped letters, the most common typo. */
function sortedLetters(text: string): string {
  return Array.from(text).sort().join("");
}

/** Two ASCII letters occur inside many words by chance, so they must be a whole word. */
function hasPart(text: string, part: string): boolean {
  return /^\w\w$/.test(part) ? text.split(/[^a-z0-9]/).includes(part) : text.includes(part);
}
