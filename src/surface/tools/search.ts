import { fieldOf } from "../../model/paths.js";
import type { Filter, SearchTool, EntityTool } from "../../model/tools/tool.js";
import { relationOf } from "../../runtime/store/scope.js";
import { argumentName } from "../../runtime/store/table.js";
import { series } from "../../runtime/text/wording.js";
import { pageOf } from "../../runtime/tools/page.js";
import { isFreeText } from "../../runtime/values/field.js";
import {
  capitalised,
  legend,
  pluralOf,
  reads,
  scopeOf,
  sibling,
  type Wording,
} from "../wording.js";

/** Past this, a list of names costs more than it helps in choosing the tool. */
const mostNamed = 16;

function named(paths: readonly string[], conjunction: "and" | "or"): string {
  return series(
    paths.length > mostNamed ? [...paths.slice(0, mostNamed), "others"] : paths,
    conjunction,
  );
}

export function describeSearch(tool: SearchTool, siblings: readonly EntityTool[]): Wording {
  const { entity, filters, columns, returns, format } = tool;
  const get = sibling(siblings, "get");
  const leavesOut = Object.entries(entity.table.fields).some(
    ([name, { hidden }]) => !hidden && !columns.includes(name),
  );
  const unexplained = filters.filter((filter) => filterNote(tool, filter) === undefined);
  const rules = [
    unexplained.some(({ operator, field }) => operator === "eq" && isFreeText(field)) &&
      "text filters match exactly",
    unexplained.some(({ operator }) => operator === "gte" || operator === "lte") &&
      "ranges are inclusive",
  ]
    .filter((rule) => rule !== false)
    .join("; ");
  return {
    sentences: [
      `Lists ${pluralOf(entity)}, with ${named(columns, "and")}.`,
      scopeOf(tool),
      rules !== "" && `${capitalised(rules)}.`,
      leavesOut && get && !get.returns && `For all fields of one, use ${get.name}.`,
      legend(tool, columns),
    ],
    notes: new Map([
      ...filters.map((filter) => [filter.name, filterNote(tool, filter)] as const),
      ["query", `Words to find in ${named(tool.searched, "or")}, in any case`],
      ["sort", "- for descending"],
      ["fields", "To return instead of the usual ones"],
      ["cursor", "next_cursor of the previous page"],
    ]),
    annotations: reads,
    output: pageOf(entity.table, { format, ...(returns && { returns }) }),
  };
}

/** How a filter compares, unless its name says that already. */
function filterNote(
  { entity: { table } }: SearchTool,
  { name, path, operator }: Filter,
): string | undefined {
  const base = argumentName(table, path);
  const telling: Partial<Record<Filter["operator"], string[]>> = {
    eq: [base],
    gte: [`min_${base}`, `${base}_from`],
    lte: [`max_${base}`, `${base}_to`],
  };
  const field = fieldOf(table.fields, path);
  const { list } = field;
  if (list && (operator === "eq" || operator === "contains"))
    return name === base ? "One item that it has" : `One of its ${path}`;
  if (telling[operator]?.includes(name) && !list) return undefined;
  if (operator === "missing") return `true: ${path} is empty; false: it is set`;
  const subject = list ? `${operator === "ne" ? "each" : "one"} of ${path}` : path;
  const inAnyCase = operator === "contains" || operator === "prefix" ? ", in any case" : "";
  return `${subject} ${relationOf(field, operator)} ${operator === "in" ? "one of these" : "this"}${inAnyCase}`;
}
