import { accents, fold } from "../../text/fold.js";

// MySQL cannot normalize a text, and its collations fold other characters than `fold` does. So the
// sought text becomes a regular expression for every way to write what folds to it.

interface Foldings {
  /** The characters that fold to each text, apart from that text itself. */
  readonly sources: ReadonlyMap<string, readonly string[]>;
  /** The characters that can merge with the one before them. */
  readonly merging: readonly string[];
}

/** No later character has a case or a decomposition. */
const lastFolded = 0x2fa1d;

let foldings: Foldings | undefined;

function readFoldings(): Foldings {
  const [sources, merging] = [new Map<string, string[]>(), new Set<string>()];
  for (let code = 0; code <= lastFolded; code++) {
    const character = String.fromCodePoint(code);
    const [, ...marks] = character.normalize("NFD");
    for (const mark of marks) merging.add(mark);
    if (marks.length === 0 && !/[\p{CWKCF}\p{L}’]/u.test(character)) continue;
    const folded = fold(character);
    if (folded !== character) sources.set(folded, [...(sources.get(folded) ?? []), character]);
  }
  return { sources, merging: [...merging].filter((it) => fold(it) === it) };
}

const escaped = (character: string) => `\\x{${character.codePointAt(0)?.toString(16)}}`;

const anyOf = (characters: readonly string[]) => `[${characters.map(escaped).join("")}]`;

const ignored = `[${accents.source.replace(/[[\]|]/g, "").replace(/\\u(\w{4})/g, "\\x{$1}")}]*+`;

/** Returns a pattern that MySQL and MariaDB both read. `folded` is not empty. */
export function foldedPattern(folded: string, isPrefix: boolean): string {
  const { sources, merging } = (foldings ??= readFoldings());
  const sought = Array.from(folded);
  const spellings = (character: string) => [character, ...(sources.get(character) ?? [])];
  const choices = sought.map((character) => {
    const parts = Array.from(character.normalize("NFD"));
    const decomposed = parts.map((it) => anyOf(spellings(it))).join(ignored);
    return [anyOf(spellings(character)), ...(parts.length > 1 ? [decomposed] : [])];
  });

  // A character such as ß stands for several. An empty group after it tells the later ones to match nothing.
  const spans = new Map<string, { from: number; to: number; characters: string[] }>();
  for (const [text, characters] of sources) {
    const several = Array.from(text);
    if (several.length < 2) continue;
    for (let start = isPrefix ? 0 : 1 - several.length; start < sought.length; start++) {
      if (!several.every((it, at) => it === (sought[start + at] ?? it))) continue;
      const [from, to] = [Math.max(start, 0), Math.min(start + several.length, sought.length)];
      const name = `s${from}e${to}`;
      spans.set(name, {
        from,
        to,
        characters: [...(spans.get(name)?.characters ?? []), ...characters],
      });
    }
  }
  const steps = choices.map((own, at) => {
    const starting = [...spans].flatMap(([name, { from, to, characters }]) =>
      from === at ? [anyOf(characters) + (to > at + 1 ? `(?<${name}>)` : "")] : [],
    );
    const step = `(?:${[...own, ...starting].join("|")})${ignored}`;
    const covered = [...spans].flatMap(([name, { from, to }]) =>
      from < at && at < to ? [`\\k<${name}>`] : [],
    );
    const isCovered = covered.join("|");
    return isCovered === "" ? step : `(?:${isCovered}|(?!${isCovered})${step})`;
  });

  // か is not in が, also where that is stored as two characters.
  const last = sought.at(-1) ?? "";
  const marks = merging.filter((it) => Array.from((last + it).normalize("NFC")).length === 1);
  const end = marks.length > 0 ? `(?!${anyOf(marks.flatMap(spellings))})` : "";
  return `(?-i)${isPrefix ? `^${ignored}` : ""}${steps.join("")}${end}`;
}
