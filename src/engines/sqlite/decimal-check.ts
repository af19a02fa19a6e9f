import type Sqlite from "better-sqlite3";
import type { ToolStatement } from "../../database/engine.js";
import { sqliteTypes } from "../../runtime/engines/sqlite/ddl.js";
import { type Column, identifier, isJsonColumn, type Layout } from "../../runtime/schema/layout.js";
import { splitAtParameters } from "../../runtime/sql/parameters.js";

// SQLite holds a decimal as text, where 1200 is less than 150. To find the statements that would
// compare one, decimals get a rare collation, which the bytecode names wherever it is used.

const marker = "RTRIM";

const isDecimal = (column: Column) => column.type === "decimal" && !isJsonColumn(column);

/** Returns the tables with their decimals marked, and with no index that could stand in for a sort. */
export function markedSchema(tables: readonly Layout[]): string {
  const statements = tables.map(({ name, columns, key, unique }) => {
    const definitions = Object.values(columns).map((column) => {
      const type = isJsonColumn(column) ? "text" : sqliteTypes[column.type].column;
      return `${identifier(column.name)} ${type}${isDecimal(column) ? ` collate ${marker}` : ""}`;
    });
    // An `on conflict` needs these.
    const constraints = [key, ...unique]
      .filter(({ length }) => length > 0)
      .map((group) => group.map((it) => `${identifier(columns[it]?.name ?? it)} collate binary`))
      .map((group) => `unique (${group.join(", ")})`);
    return `create table ${identifier(name)} (${[...definitions, ...constraints].join(", ")})`;
  });
  return statements.join(";\n");
}

const numericCast =
  /\bas\s+(?:real|numeric|decimal|float|double|int|integer)\s*(?:\([\d\s,]*\)\s*)?\)/gi;
const fallback = /\b(?:coalesce|ifnull)\s*\(\s*([\w."]+)\s*,[^()?]*\)/gi;
const beforeOperand = /(?:[<>=]|\bbetween|\band)\s*$/i;
const afterOperand = /^\s*(?:[<>=]|!=|between\b)/i;

interface Instruction {
  readonly opcode: string;
  readonly p4: unknown;
  readonly p5: bigint | number;
}

/** In a comparison, the lowest bits of `p5` say whether both sides are made numbers first. */
const isComparison = ({ opcode }: Instruction) => /^(?:Eq|Ne|[LG][te])$/.test(opcode);
const comparesNumbers = (it: Instruction) => isComparison(it) && (Number(it.p5) & 0x47) >= 0x43;

/** `database` has the marked schema. */
export function comparesDecimalsAsText(
  database: Sqlite.Database,
  { sql, input }: ToolStatement,
): boolean {
  // The marked schema has none of the indexes.
  const parts = splitAtParameters(sql.replace(/\bindexed\s+by\s+(?:"[^"]*"|\w+)/gi, ""));
  const usesOf = (text: string) =>
    database
      .prepare<unknown[], Instruction>(`explain ${text}`)
      .all(Array.from({ length: parts.length >> 1 }, () => null))
      .filter((it) => String(it.p4).includes(marker) && !comparesNumbers(it));
  const withInputs = (placeholder: (name: string, at: number) => string) =>
    parts.map((part, at) => (at % 2 === 1 ? placeholder(part, at) : part)).join("");

  // A cast keeps its column's collation, and a `coalesce` loses it. Here both do the opposite.
  const plain = withInputs(() => "?");
  if (usesOf(plain.replace(numericCast, "$& + 0").replace(fallback, "(+$1)")).length > 0)
    return true;
  const marked = withInputs((name, at) => {
    const [before = "", after = ""] = [parts[at - 1], parts[at + 1]];
    const isOperand =
      (beforeOperand.test(before) && !/^\s*[-+*/]/.test(after)) ||
      (afterOperand.test(after) && !/[-+*/]\s*$/.test(before));
    return input[name]?.type === "decimal" && isOperand ? `(? collate ${marker})` : "?";
  });
  return usesOf(marked).some(isComparison);
}
