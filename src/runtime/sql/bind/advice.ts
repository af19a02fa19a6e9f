import { nearest } from "../../text/nearest.js";
import { joinList, shorten } from "../../text/wording.js";

// What to write in place of another dialect's SQL, so that the second try is right.

const equivalents: readonly [names: string, ours: string][] = [
  ["strftime date_format format_date", "to_char(x, 'YYYY-MM-DD'), or extract(year from x)"],
  ["ifnull isnull nvl", "coalesce(x, y)"],
  ["group_concat listagg", "string_agg(x::text, ', ' order by x)"],
  [
    "array_agg json_agg jsonb_agg json_group_array array_to_string",
    "string_agg(x::text, ', ' order by x)",
  ],
  ["if iif", "case when test then x else y end"],
  ["instr locate charindex", "strpos(text, part)"],
  ["len", "length(x)"],
  ["lcase", "lower(x)"],
  ["ucase", "upper(x)"],
  ["year month day quarter week hour minute dayofweek datepart", "extract(year from x)"],
  ["julianday datediff date_diff timestampdiff", "a::date - b::date, or extract(epoch from a - b)"],
  ["dateadd date_add date_sub adddate", "x + interval '1 day'"],
  ["datetime", "x::timestamp, or now() - interval '1 day'"],
  ["getdate curdate sysdate today", "now() or current_date"],
  ["unixepoch unix_timestamp", "extract(epoch from x)"],
  ["str_to_date", "to_date(x, 'YYYY-MM-DD')"],
  ["total", "coalesce(sum(x), 0)"],
  ["count_if countif", "count(*) filter (where test)"],
  ["printf format", "round(x, 2), or a || b"],
  ["convert", "cast(x as text)"],
  ["json_extract json_value", "the part's path, such as address.city"],
  ["json_each jsonb_array_elements jsonb_array_elements_text", "unnest(list)"],
  ["random rand", "md5(id::text) for an arbitrary order"],
];

export function functionAdvice(name: string, known: readonly string[]): string {
  const [, ours] = equivalents.find(([names]) => names.split(" ").includes(name)) ?? [];
  return ours === undefined ? suggestion(name, known) : ` Write ${ours}.`;
}

function suggestion(name: string, known: Iterable<string>): string {
  const near = nearest(name, new Set(known), 3);
  return near.length > 0 ? ` Did you mean ${joinList(near, "or")}?` : "";
}

const maxListed = 40;

/** Suggests the nearest known names, or else lists them all if there are few. */
export function nameAdvice(name: string, known: readonly string[], noun: string): string {
  const all = [...new Set(known)];
  const isFew = all.length > 0 && all.length <= maxListed;
  return suggestion(name, all) || (isFew ? ` The ${noun} are ${all.join(", ")}.` : "");
}

export const backtickAdvice = "Put a name in double quotes, not in backticks.";

/** `before` is the text up to the error. */
export function syntaxAdvice(message: string, before: string, text: string): string {
  const rest = text.slice(before.length);
  const word = /^[a-z_]+/i.exec(rest)?.[0];
  const rules: [applies: boolean, advice: string][] = [
    [text.includes("`"), backtickAdvice],
    [rest.startsWith("["), "Put a name in double quotes, not in square brackets."],
    [/\btop\s*$/i.test(before), "Write limit at the end, in place of top."],
    [/\binterval\s*$/i.test(before), "Write an interval as interval '1 day'."],
    [/^separator\b/i.test(rest), "Write string_agg(x::text, ', ' order by x)."],
    [/^(?:regexp|rlike|glob)\b/i.test(rest), "Write like, ilike or ~."],
    [/\bqualify\b/i.test(text), "In place of qualify, filter in an outer select."],
    [
      word !== undefined && /(?:\b(?:from|join|select|by|where|and|on)|[,(])\s*$/i.test(before),
      `If ${word} is a name, put it in double quotes.`,
    ],
  ];
  const sentence = shorten(message.charAt(0).toUpperCase() + message.slice(1), 120);
  const [, advice = "The syntax is PostgreSQL's."] = rules.find(([applies]) => applies) ?? [];
  return `${sentence}. ${advice}`;
}
