import { fold } from "../text/fold.js";

const stopWords = new Set(
  "a about an and any are as at be by can could do does for from give has have how i in is it its me my of on or our please s that the their them there these this to us want was we what when where which who will with you your".split(
    " ",
  ),
);

/** People and APIs have many words for the few things that a tool can do. */
const verbs = {
  get: "fetch retrieve read show detail describe info information look lookup view tell",
  list: "search find all every browse enumerate",
  create: "add new insert register make post",
  update: "change edit modify set patch put rename",
  delete: "remove destroy erase drop",
  aggregate: "count sum average total many",
};

export const actions = Object.keys(verbs).map(stem);
export const writingActions = ["create", "update", "delete"].map(stem);

/** Next to another verb or in the plural, these words are nouns, as in `get_post`. */
const alsoNouns = new Set("post set view patch register drop".split(" ").map(stem));

const synonyms = new Map(
  Object.entries(verbs).flatMap(([verb, others]) =>
    others.split(" ").map((other) => [stem(other), stem(verb)]),
  ),
);

/** This stemmer is crude, but consistent: `berries` and `berry` both become `berri`. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/(?<![su]|si)s$/, "");
  return singular
    .replace(/(?<=\w{3})(?:ing|ed)$/, "")
    .replace(/(?<=\w{3})e$/, "")
    .replace(/y$/, "i");
}

/** Chinese, Japanese and Thai have no spaces, so each pair of letters stands for a word. */
const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2,}/gu;

export function termsOf(text: string): string[] {
  const spaced = fold(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")).replace(unspaced, (run) => {
    const letters = Array.from(run);
    return ` ${letters
      .slice(1)
      .map((letter, at) => letters[at] + letter)
      .join(" ")} `;
  });
  const all = joinPhrasalVerbs(spaced).match(/[\p{L}\p{M}\d]+/gu) ?? [];
  const words = all.filter((word) => !stopWords.has(word));
  const hasVerb = words
    .map(stem)
    .some((it) => actions.includes(it) || (synonyms.has(it) && !alsoNouns.has(it)));
  return words.map((word) => {
    const term = stem(word);
    const isNoun = alsoNouns.has(term) && (hasVerb || word.endsWith("s"));
    return isNoun ? term : (synonyms.get(term) ?? term);
  });
}

/** Returns the terms of the plural words in a text. */
export function pluralsOf(text: string): string[] {
  return (fold(text).match(/\p{L}{3,}(?<![su]|si)s(?!\p{L})/gu) ?? []).flatMap(termsOf);
}

/** People write these verbs in two words, and APIs mostly in one. */
function joinPhrasalVerbs(text: string): string {
  return text.replace(/(?<![a-z])(?:log|sign)[ _-]?(in|out)(?![a-z])/g, "log$1");
}
