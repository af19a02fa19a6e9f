import { ToolError } from "../common/errors.js";
import type { Page } from "../query/requests.js";
import { markdownCell } from "../text/markdown.js";
import { itemsIn, type PagedBy } from "../tools/child-list.js";
import type { Output } from "../tools/tool.js";
import { jsonLength } from "../tools/truncate.js";
import { mapFields } from "../values/field.js";
import { imageTypeOf } from "../values/image.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { valueAt } from "../values/paths.js";

export type Content<Result> = (
  result: Result,
  maxChars: number,
  pagedBy?: PagedBy,
) => string | { readonly blob: string; readonly mimeType: string };

/** Serves the picture at a path of the record. */
export function asImage(path: string): Content<Values> {
  return (record) => {
    const blob = valueAt(record, path);
    const mimeType = typeof blob === "string" ? imageTypeOf(blob) : undefined;
    if (typeof blob === "string" && mimeType !== undefined) return { blob, mimeType };
    throw new ToolError("not_found", `This record has no picture in ${path}.`, {
      isExplained: true,
    });
  };
}

export function asJson<Result>({ present }: Output<Result>): Content<Result> {
  return (...given) => JSON.stringify(present(...given));
}

/** A resource takes no cursor, so an incomplete page names the tool that returns the rest. */
export function firstPage(
  { schema, present }: Output<Page<Values>>,
  search?: string,
): Output<Page<Values>> {
  const more = `These are only the first.${search === undefined ? "" : ` ${search} pages through all.`}`;
  return {
    schema,
    present(page, maxChars, pagedBy) {
      const {
        next_cursor: cursor,
        hint,
        ...shown
      } = present(page, maxChars - jsonLength({ hint: more }), pagedBy);
      const hints = [hint, cursor && more].filter((it) => typeof it === "string");
      return hints.length > 0 ? { ...shown, hint: hints.join(" ") } : shown;
    },
  };
}

export interface Labels {
  readonly heading: string;
  /** The relations of a record, each of which gets a table. */
  readonly relations?: readonly string[];
  /** The units, by path. */
  readonly units?: { readonly [path: string]: string };
}

export function asMarkdownList<Row>({ present }: Output<Row>, labels: Labels): Content<Row> {
  return (...given) => {
    const { relations = [] } = labels;
    const shown = present(...given);
    const own = mapFields(shown, (value, path) => (relations.includes(path) ? undefined : value));
    const sections = relations.flatMap((path) => {
      const list = shown[path];
      return isValues(list)
        ? ["", `## ${markdownCell(path)}`, "", ...table(list, `${path}.`, labels)]
        : [];
    });
    return document(labels, [...listItems(own, "", labels), ...sections]);
  };
}

export function asMarkdownTable(
  { present }: Output<Page<Values>>,
  labels: Labels,
): Content<Page<Values>> {
  return (...given) => document(labels, table(present(...given), "", labels));
}

function table({ columns, rows, ...rest }: Values, prefix: string, labels: Labels): string[] {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const header = itemsIn(columns).map((path) => label(textOf(path), labels, prefix));
  const body = itemsIn(rows).map((row) => line(itemsIn(row).map(cell)));
  return [
    line(header),
    line(header.map(() => "---")),
    ...body,
    "",
    ...listItems(rest, "", { heading: "" }),
  ];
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

function label(path: string, { units = {} }: Labels, prefix = ""): string {
  const whole = prefix + path;
  return markdownCell(Object.hasOwn(units, whole) ? `${path} (${units[whole]})` : path);
}

function cell(value: Json): string {
  return value === null ? "" : markdownCell(textOf(value));
}
