import type { Page } from "../query/requests.js";
import { markdownCell } from "../text/markdown.js";
import type { Output } from "../tools/tool.js";
import { jsonLength } from "../tools/truncate.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";

type Content<Result> = (result: Result, maxChars: number) => string;

export function asJson<Result>({ present }: Output<Result>): Content<Result> {
  return (result, maxChars) => JSON.stringify(present(result, maxChars));
}

/** A resource takes no cursor, so an incomplete page names the tool that returns the rest. */
export function firstPage(
  { schema, present }: Output<Page<Values>>,
  search?: string,
): Output<Page<Values>> {
  const more = `These are only the first.${search === undefined ? "" : ` ${search} pages through all.`}`;
  return {
    schema,
    present(page, maxChars) {
      const {
        next_cursor: cursor,
        hint,
        ...shown
      } = present(page, maxChars - jsonLength({ hint: more }));
      const hints = [hint, cursor && more].filter((it) => typeof it === "string");
      return hints.length > 0 ? { ...shown, hint: hints.join(" ") } : shown;
    },
  };
}

export interface Labels {
  readonly heading: string;
  /** The units, by path. */
  readonly units?: { readonly [path: string]: string };
}

export function asMarkdownList<Row>({ present }: Output<Row>, labels: Labels): Content<Row> {
  return (record, maxChars) => document(labels, listItems(present(record, maxChars), "", labels));
}

export function asMarkdownTable(
  { present }: Output<Page<Values>>,
  labels: Labels,
): Content<Page<Values>> {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  return (page, maxChars) => {
    const { columns, rows, ...rest } = present(page, maxChars);
    const header = listOf(columns).map((path) => label(textOf(path), labels));
    const body = listOf(rows).map((row) => line(listOf(row).map(cell)));
    return document(labels, [
      line(header),
      line(header.map(() => "---")),
      ...body,
      "",
      ...listItems(rest, "", labels),
    ]);
  };
}

function document({ heading }: Labels, lines: string[]): string {
  return [`# ${markdownCell(heading)}`, "", ...lines, ""].join("\n");
}

function listItems(record: Values, prefix: string, labels: Labels): string[] {
  return Object.entries(record).flatMap(([name, value = null]) => {
    const path = prefix + name;
    return isValues(value) && Object.keys(value).length > 0
      ? listItems(value, `${path}.`, labels)
      : [`- ${label(path, labels)}: ${cell(value)}`];
  });
}

function label(path: string, { units = {} }: Labels): string {
  return markdownCell(Object.hasOwn(units, path) ? `${path} (${units[path]})` : path);
}

function cell(value: Json): string {
  return value === null ? "" : markdownCell(textOf(value));
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}
