import { sql } from "kysely";
import { ToolError } from "../errors.js";
import type { Catalog, Described } from "../foreign/columns.js";
import { spelledLike } from "../foreign/spelling.js";
import { textLiteral } from "../schema/layout.js";
import { isStoredAsJson } from "../store/codec.js";
import type { Sql } from "../store/database.js";
import { quote } from "../text/wording.js";
import { fitsDouble } from "../values/decimal.js";
import { type Field, isFreeText } from "../values/field.js";
import { textOf } from "../values/json.js";

/** What SQLite converts a column's values to, by the rules of its manual. */
function affinityOf(type: string): "text" | "numeric" | "none" {
  if (/int/i.test(type)) return "numeric";
  if (/char|clob|text/i.test(type)) return "text";
  return /blob|^$|^any$/i.test(type) ? "none" : "numeric";
}

function tidied(field: Field, column: Sql, isText: boolean): Sql {
  if (isStoredAsJson(field)) return sql`case when json_valid(${column}) then ${column} end`;
  const isTextual = isFreeText(field) || ["email", "url", "enum"].includes(field.type);
  const kind = isTextual ? "string" : field.zone === false ? "local" : field.type;
  const meant =
    isTextual && isText ? column : sql`meaning(${sql.raw(textLiteral(kind))}, ${column})`;
  if (isTextual) return isFreeText(field) ? meant : sql`nullif(${meant}, '')`;
  // Most numbers are tidy, and those need no call out of SQLite.
  const usual = { integer: "'integer'", bigint: "'integer'", number: "'integer', 'real'" }[
    String(field.type)
  ];
  return usual === undefined
    ? meant
    : sql`case when typeof(${column}) in (${sql.raw(usual)}) then ${column} else ${meant} end`;
}

export const catalog: Catalog<Described> = {
  async describe(database, table) {
    const rows = await database.query(
      sql`select name, type, "notnull" from pragma_table_xinfo(${table})`,
    );
    const columns = rows.map(([name, type, isRequired]) => ({
      name: String(name),
      type: String(type),
      isNullable: !Number(isRequired),
    }));
    const [kind] = await database.query(
      sql`select type = 'table' and not wr from pragma_table_list(${table})`,
    );
    const hasRowid = Number(kind?.[0]) === 1;
    return {
      columns: hasRowid
        ? [...columns, { name: "rowid", type: "integer", isNullable: false }]
        : columns,
      order: sql.join(
        (hasRowid ? ["_rowid_"] : columns.map(({ name }) => name)).map((name) =>
          sql.id(table, name),
        ),
      ),
    };
  },
  isSameName: (a, b) => a.toLowerCase() === b.toLowerCase(),
  adapt(field, { name, type }, sample) {
    const affinity = affinityOf(type);
    const comparable =
      affinity === "text"
        ? ["string", "text", "email", "url", "enum"]
        : affinity === "numeric"
          ? ["integer", "bigint", "number"]
          : [];
    return {
      isDirect: !field.list && comparable.includes(field.type),
      tidy: (column) => tidied(field, column, affinity === "text"),
      shown: (column) => column,

      written(value) {
        if (
          field.type === "decimal" &&
          !field.list &&
          affinity === "numeric" &&
          !fitsDouble(textOf(value))
        )
          throw new ToolError(
            "invalid_input",
            `${quote(value)} has more digits than the column ${name} can keep.`,
          );
        return sql.val(spelledLike(sample, field, value));
      },
    };
  },
};
