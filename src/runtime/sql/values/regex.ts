// Translates the part of PostgreSQL's regular expressions that JavaScript's can match exactly.

const word = String.raw`\p{Alphabetic}\p{Nd}_`;
const space = String.raw`\t-\r \u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000`;

const escapedClasses: Readonly<Record<string, string>> = { d: "0-9", s: space, w: word };

const namedClasses: Readonly<Record<string, string>> = {
  alpha: String.raw`\p{Alphabetic}`,
  alnum: String.raw`\p{Alphabetic}\p{Nd}`,
  digit: "0-9",
  lower: String.raw`\p{Lowercase}`,
  upper: String.raw`\p{Uppercase}\p{Lt}`,
  space,
  word,
};

const [wordStart, wordEnd] = [`(?<![${word}])(?=[${word}])`, `(?<=[${word}])(?![${word}])`];

const anchors: Readonly<Record<string, string>> = {
  "^": "^",
  $: "$",
  "\\A": "^",
  "\\Z": "$",
  "\\m": wordStart,
  "\\M": wordEnd,
  "\\y": `(?:${wordStart}|${wordEnd})`,
};

const controls: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

const token = /\\.?|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]?|\(\?:|(?:[*+?]|\{\d+(?:,\d*)?\})\??|./gsu;
const maxPatternLength = 1000;
const maxRepeats = 255;

export class UnsupportedPattern extends Error {}

function unsupported(part: string, advice = ""): never {
  throw new UnsupportedPattern(`A regular expression cannot have ${part} here.${advice}`);
}

export interface Pattern {
  readonly source: string;
  /**
   * PostgreSQL takes the longest match, and JavaScript the first. They are the same unless there is
   * a choice, a repeated group or a lazy quantifier.
   */
  readonly hasOneExtent: boolean;
}

const literal = (character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Returns the character that a piece such as `a`, `\.` or `\n` stands for. */
function characterOf(piece: string): string {
  if (!piece.startsWith("\\")) return piece;
  const name = piece.slice(1);
  if (/^[^\p{L}\p{N}]$/u.test(name)) return name;
  return controls[name] ?? unsupported(piece, name === "b" ? " A word's edge is \\y." : "");
}

function bracket(text: string): string {
  const [, negation, inside] = /^\[(\^?)(.+)\]$/su.exec(text) ?? [];
  if (inside === undefined || text === "[^]") unsupported("a [ without its ]");
  const pieces = inside.match(/\[:\w+:\]|\[[.=:]|\\.?|./gsu) ?? [];
  const parts = pieces.map((piece, at) => {
    if (/^\[./.test(piece)) return namedClasses[piece.slice(2, -2)] ?? unsupported(piece);
    const group = piece.startsWith("\\") ? escapedClasses[piece.slice(1)] : undefined;
    const isRange = piece === "-" && at > 0 && at < pieces.length - 1;
    const isBesideClass = [pieces[at - 1], pieces[at + 1]].some((it) =>
      /^(?:\[:|\\[dsw])/.test(it ?? ""),
    );
    if (isRange && (isBesideClass || pieces[at - 2] === "-"))
      unsupported("this range", " Put - last.");
    return group ?? (isRange ? "-" : literal(characterOf(piece)));
  });
  return `[${negation}${parts.join("")}]`;
}

function atom(piece: string): string {
  if (piece === ".") return ".";
  if (piece.startsWith("[")) return bracket(piece);
  if (piece === "{") unsupported("a { that starts no count", " Write \\{.");
  const name = piece.startsWith("\\") ? piece.slice(1) : "";
  const group = escapedClasses[name.toLowerCase()];
  if (group === undefined) return literal(characterOf(piece));
  return `[${name === name.toLowerCase() ? "" : "^"}${group}]`;
}

/** Throws `UnsupportedPattern` for all that is invalid, or that the two would read differently. */
export function translatePattern(pattern: string): Pattern {
  if (pattern.length > maxPatternLength) unsupported("more than 1,000 characters");
  let [source, hasOneExtent, size] = ["", true, 1];
  let last: "atom" | "group" | undefined;
  for (const piece of pattern.match(token) ?? []) {
    const isQuantifier = /^(?:[*+?]|\{\d)/.test(piece);
    if (isQuantifier) {
      const counts = (piece.match(/\d+/g) ?? []).map(Number);
      // PostgreSQL writes out each repetition, so counts of groups would multiply.
      size *= last === "group" ? Math.max(1, ...counts) : 1;
      if (!last) unsupported(`${piece} in this place`, " Use ~* to ignore case.");
      if (Math.max(size, ...counts) > maxRepeats) unsupported(`more than ${maxRepeats} repeats`);
      hasOneExtent &&= last === "atom" && (piece.length === 1 || piece.endsWith("}"));
    }
    const isSyntax = isQuantifier || /^[()|]/.test(piece);
    const anchor = Object.hasOwn(anchors, piece) ? anchors[piece] : undefined;
    source += isSyntax ? piece : (anchor ?? atom(piece));
    hasOneExtent &&= piece !== "|";
    last = piece === ")" ? "group" : isSyntax || anchor ? undefined : "atom";
  }
  try {
    return { source: new RegExp(source, "su").source, hasOneExtent };
  } catch {
    return unsupported("unmatched brackets, or a range or count that runs backwards");
  }
}
