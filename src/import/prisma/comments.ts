import { asciiSnakeCase } from "../../naming/words.js";
import { type Block, type Declaration, storedName } from "./syntax.js";

const passwordInUrl = /(?<=:\/\/[^\s/:@]{0,200}:)\S{1,500}(?=@)|(?<=\bpassword=)[^\s&;]+/gi;

export function holdsPassword(text: string): boolean {
  return text.search(passwordInUrl) !== -1;
}

/** Lines that are meant for another generator, such as `@zod.min(1)`, or that `prisma db pull` wrote. */
const notProse = /^@|^!?\[.*\]$|\/\/pris\.ly\//;

export function descriptionOf({ comments }: Declaration): string | undefined {
  const prose = comments.filter((line) => line !== "" && !notProse.test(line));
  return prose.join(" ").replace(/\s+/g, " ").replace(passwordInUrl, "***") || undefined;
}

/** Explains the stored values that have a comment, or a name that says more than they do. */
export function describeValues({ values }: Block): string | undefined {
  const meanings = values.flatMap((value) => {
    const stored = storedName(value);
    const isPlain = asciiSnakeCase(stored) === asciiSnakeCase(value.name);
    const meaning = descriptionOf(value) ?? (isPlain ? undefined : value.name);
    return meaning === undefined ? [] : [`${stored}: ${meaning.replace(/\.$/, "")}`];
  });
  return meanings.length > 0 ? `${meanings.join("; ")}.` : undefined;
}
