import { sql } from "kysely";
import {
  type Column,
  type ForeignKey,
  omittedIndex,
  type Table,
  type Unreadable,
} from "../../../database/catalog/catalog.js";
import { choicesIn } from "../../../database/catalog/expressions.js";
import { CannotRunError, code } from "../../../diagnostics/diagnostic.js";
import type { Server } from "../../../runtime/engines/mysql/server.js";
import type { Sql, SqlValue } from "../../../runtime/query/database.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { withSamples } from "./samples.js";
import { defaultOf, shapeOf, syntax } from "./shape.js";

export interface Reader {
  readonly read: (statement: Sql) => Promise<SqlValue[][]>;
  readonly server: Server;
}

interface Relation {
  readonly name: string;
  readonly isView: boolean;
  readonly canRollBack: boolean;
  readonly comment: string | undefined;
}

type Row = (string | undefined)[];

const deleteRules: Record<string, ForeignKey["onDelete"]> = {
  CASCADE: "cascade",
  "SET NULL": "clear",
  "SET DEFAULT": "set default",
};

/** Groups rows by their first value. */
function groupsOf(rows: readonly Row[]): Row[][] {
  const names = [...new Set(rows.map(([name]) => name))];
  return names.map((name) => rows.filter(([it]) => it === name));
}

/** MySQL escapes a check's quotes once more, and names the character set of each text. */
const plainCheck = (text: string) => text.replace(/_\w+\\?'(.*?)\\?'/g, "'$1'");

export async function describeTable(
  { read, server }: Reader,
  relation: Relation,
): Promise<Table | Unreadable> {
  const { name, isView, canRollBack, comment } = relation;
  const texts = async (statement: Sql): Promise<Row[]> =>
    (await read(statement)).map((row) =>
      row.map((it) =>
        it === null
          ? undefined
          : it instanceof Uint8Array
            ? Buffer.from(it).toString()
            : String(it),
      ),
    );
  const isIt = sql`table_schema = database() and table_name = ${name}`;
  const rows = await texts(sql`
    select column_name, column_type, is_nullable, column_default, extra, column_comment, privileges
    from information_schema.columns where ${isIt} order by ordinal_position`);
  const readable = rows.filter((row) => row[6]?.includes("select"));
  if (readable.length === 0)
    return {
      reason: rows.length === 0 ? "names something that is gone" : "may not be read by this user",
    };
  const indexes = groupsOf(
    await texts(sql`
      select index_name, column_name, sub_part from information_schema.statistics
      where ${isIt} and non_unique = 0 order by index_name, seq_in_index`),
  ).map((parts) => ({
    name: parts[0]?.[0] ?? "",
    columns: parts.map(([, column = ""]) => column),
    // Whole texts differ wherever their starts do.
    isPlain: parts.every(([, column]) => column !== undefined),
  }));
  const references = await texts(sql`
    select k.constraint_name, column_name, nullif(referenced_table_schema, database()), k.referenced_table_name, referenced_column_name, delete_rule
    from information_schema.key_column_usage k left join information_schema.referential_constraints r
      on r.constraint_schema = database() and r.table_name = ${name} and r.constraint_name = k.constraint_name
    where k.table_schema = database() and k.table_name = ${name} and k.referenced_table_name is not null
    order by k.constraint_name, ordinal_position`);
  // MariaDB shows a reader the rules of foreign keys only in the table's definition.
  const definition = references.some((row) => row[5] === undefined)
    ? (await texts(sql`show create table ${sql.id(name)}`).catch(() => []))[0]?.[1]
    : undefined;
  const deleteRuleOf = ([constraint = "", , , , , rule]: Row = []) => {
    const line = definition
      ?.split("\n")
      .find((it) => it.includes(`CONSTRAINT ${identifier(constraint)} FOREIGN`));
    return (
      deleteRules[rule ?? / ON DELETE (CASCADE|SET \w+)/.exec(line ?? "")?.[1] ?? ""] ?? "restrict"
    );
  };
  // In MySQL, the name of a check is unique in its database.
  const checks = (
    await texts(
      server.isMariaDb
        ? sql`select check_clause from information_schema.check_constraints where constraint_schema = database() and table_name = ${name}`
        : sql`select check_clause from information_schema.check_constraints natural join information_schema.table_constraints
              where ${isIt} and constraint_type = 'CHECK' and enforced = 'YES'`,
    )
  ).map(([text = ""]) => ({
    text: plainCheck(text),
    list: choicesIn(plainCheck(text), syntax),
    // MariaDB's `json` is a text with this check.
    json: /^json_valid\(["`](.*)["`]\)$/.exec(text)?.[1],
  }));
  const primaryKey = indexes.find((it) => it.name === "PRIMARY")?.columns ?? [];
  const keys = [...primaryKey, ...references.map(([, column]) => column)];

  const declared = readable.map(
    ([column = "", type = "", isNullable, given, extra = "", note]): Column => {
      const shape = shapeOf(checks.some(({ json }) => json === column) ? "json" : type);
      const listed = checks.find(({ list }) => list?.column === column)?.list?.choices;
      const isListed = listed && shape.type === "string" && !shape.lossReason;
      return {
        name: column,
        declared: type,
        shape:
          type === "binary(16)" && keys.includes(column)
            ? { type: "uuid" }
            : isListed
              ? { ...shape, choices: listed }
              : shape,
        comment: note || undefined,
        isNullable: isNullable === "YES",
        defaultValue: defaultOf(given, extra, server.isMariaDb),
        isGenerated: /(?:VIRTUAL|STORED) GENERATED/.test(extra),
      };
    },
  );
  const columns = await withSamples(read, name, declared, primaryKey).catch((error: unknown) =>
    error instanceof CannotRunError
      ? { reason: error.message.replace(/^the database /, "") }
      : Promise.reject(error),
  );
  if ("reason" in columns) return columns;
  const may = (privilege: string) => rows.every((row) => row[6]?.includes(privilege));
  // The catalog does not say who may delete, so that follows the right to update.
  const writes = {
    create: may("insert") && readable.length === rows.length,
    update: may("update"),
    delete: may("update"),
  };
  return {
    name,
    isView,
    comment,
    columns,
    primaryKey,
    unique: indexes.filter(({ isPlain }) => isPlain).map((it) => it.columns),
    foreignKeys: groupsOf(references).map((parts) => ({
      columns: parts.map(([, column = ""]) => column),
      schema: parts[0]?.[2],
      table: parts[0]?.[3] ?? "",
      targets: parts.map((part) => part[4] ?? ""),
      onDelete: deleteRuleOf(parts[0]),
    })),
    allowedWrites: (["create", "update", "delete"] as const).filter(
      (it) => !isView && canRollBack && writes[it],
    ),
    checks: checks
      .filter(
        ({ list, json }) =>
          json === undefined && !columns.some((it) => it.name === list?.column && it.shape.choices),
      )
      .map(({ text }) => text),
    omissions: [
      ...rows
        .filter((it) => !readable.includes(it))
        .map(
          ([column]) => `${code(`${name}.${column}`)} is left out: it may not be read by this user`,
        ),
      ...indexes.filter(({ isPlain }) => !isPlain).map(omittedIndex),
      ...(canRollBack
        ? []
        : [`${code(name)} is only read: its storage engine has no transactions`]),
    ],
  };
}
