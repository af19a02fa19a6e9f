import { maxTextLength } from "../types.js";
import { bounded, lengthOf } from "../values/text.js";

/* Each limit is here twice: for JavaScript, and as SQL that fails in the same cases. */

/** The dot keeps PostgreSQL from dropping spaces at the end to make the text fit. */
export function boundedSql(text: string, limit: number | string = maxTextLength): string {
  return `pg_catalog.left(pg_catalog.varchar(${text} || '.', ${limit} + 5, false), -1)`;
}

/** A search can take the product of both lengths, and PostgreSQL does not stop one at its time limit. */
const maxSearchTermLength = 1000;

export const searchTerm = (text: string): string => bounded(text, maxSearchTermLength);

export const searchTermSql = (text: string): string => boundedSql(text, maxSearchTermLength);

/** The most characters that a replacement may build before its result is measured. */
const maxReplacedLength = 16 * maxTextLength;

/** Fails if the text would grow too long were each of its characters replaced. */
export function replaceable(text: string, replacement: string): string {
  return bounded(text, Math.floor(maxReplacedLength / (lengthOf(replacement) + 1)));
}

export function replaceableSql(text: string, replacement: string): string {
  return boundedSql(text, `${maxReplacedLength} / (pg_catalog.length(${replacement}) + 1)`);
}
