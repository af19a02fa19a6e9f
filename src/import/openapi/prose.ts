import { asciiSnakeCase } from "../../naming/words.js";
import { leadingText } from "../../runtime/text/wording.js";

const entities: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  "#39": "'",
  nbsp: " ",
};

/** Only known tags are removed, because `<id>` in a sentence is a placeholder. */
const inlineTags = /<\/?(?:a|b|i|em|strong|code|span|tt|sup|small|img|font)(?:\s[^<>]*)?\/?>/gi;
const blockTags = /<\/?(?:p|div|h\d|br|ul|ol|li|pre|table|tr|td|th|hr)(?:\s[^<>]*)?\/?>/gi;

/** Converts Markdown and HTML to plain text on one line. */
function plainText(markup: string): string {
  return markup
    .replace(/```.*?(?:```|$)|<!--.*?(?:-->|$)/gs, "\n\n")
    .replace(/^ *>.*(?=\n[^>\n])/gm, "$&\n")
    .replace(/^ *(?:#{1,6} |\|).*$|^ *(?:> *)?\[!\w+\]|^ *>|^[-=*]{3,} *$/gm, "")
    .replace(/!\[[^\]]*\]\([^)]*\)/g, "")
    .replace(/\[([^[\]]*)\]\((?:[^()]|\([^()]*\))*\)/g, "$1")
    .replace(inlineTags, "")
    .replace(blockTags, "\n\n")
    .replace(/\*\*(\S[^*]*)\*\*/g, "$1")
    .replace(/(?<=^|\s)[_*](\p{L}[^_*\n]*)[_*](?=$|[\s.,:])/gu, "$1")
    .replaceAll("`", "")
    .replace(/&(#39|[a-z]+);/g, (all, name: string) =>
      Object.hasOwn(entities, name) ? (entities[name] ?? all) : all,
    )
    .replace(/([\p{L}\p{N})]) *\n\s*\n(?=\s*\S)/gu, "$1. ")
    .replace(/[\s\p{Cc}\p{Cs}]+/gu, " ")
    .trim();
}

/** A sentence that only sends the reader to a link, which the model cannot follow. */
const linkSentence =
  /^(?:see|check out|for (?:more|further) (?:info|detail)|learn more|read more)/i;

/** Returns the first sentences of a text, as many as fit. */
export function summarize(markup: string | undefined, maxLength: number): string | undefined {
  const [first = "", ...others] = plainText(leadingText(markup ?? "", 4000))
    .split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) (?=\P{Ll})|(?<=[。！？])/u)
    .filter((sentence, index) => index === 0 || !linkSentence.test(sentence));
  if (first.length > maxLength)
    return `${leadingText(first, maxLength - 1).replace(/ \S{0,30}$/, "")}…`;
  let text = first;
  for (const sentence of others) {
    if (text.length + sentence.length >= maxLength) break;
    text += ` ${sentence}`;
  }
  return text || undefined;
}

const fillers = new Set(["a", "an", "the", "of"]);

/** Whether a text has a word that the other lacks. */
export function addsWordsTo(text: string, other: string): boolean {
  const [words, known] = [text, other].map((it) =>
    asciiSnakeCase(it)
      .split("_")
      .map((word) => word.replace(/(?<=..)s$/, "")),
  );
  return words?.some((word) => !fillers.has(word) && !known?.includes(word)) ?? false;
}

/** Joins the texts that are present as sentences. A single text is returned unchanged. */
export function joinSentences(...texts: (string | false | undefined)[]): string | undefined {
  const given = texts.flatMap((text) => text || []);
  const ended = given.map((text, index) =>
    index === given.length - 1 || /[.!?…:。！？]$/.test(text) ? text : `${text}.`,
  );
  return ended.join(" ") || undefined;
}
