import { sql } from "kysely";
import { deleteRuleOf, type ForeignKey } from "../../../database/catalog/catalog.js";
import { identifier } from "../../../runtime/schema/layout.js";
import { groupsOf, type Reader, readTexts } from "./reader.js";

export async function foreignKeysOf(reader: Reader, table: string): Promise<ForeignKey[]> {
  const rows = await readTexts(
    reader,
    sql`
    select k.constraint_name, delete_rule, nullif(referenced_table_schema, database()), k.referenced_table_name, column_name, referenced_column_name
    from information_schema.key_column_usage k left join information_schema.referential_constraints r
      on r.constraint_schema = database() and r.table_name = ${table} and r.constraint_name = k.constraint_name
    where k.table_schema = database() and k.table_name = ${table} and k.referenced_table_name is not null
    order by k.constraint_name, ordinal_position`,
  );
  // MariaDB shows a read-only user the delete rules only in the table's definition.
  const definition = rows.some(([, rule]) => rule === undefined)
    ? (await readTexts(reader, sql`show create table ${sql.id(table)}`).catch(() => []))[0]?.[1]
    : undefined;
  return groupsOf(rows).map((parts) => {
    const [constraint = "", rule, schema, target = ""] = parts[0] ?? [];
    return {
      columns: parts.map((part) => part[4] ?? ""),
      schema,
      table: target,
      targets: parts.map((part) => part[5] ?? ""),
      onDelete: deleteRuleOf(rule ?? ruleInDefinition(definition ?? "", constraint)),
    };
  });
}

function ruleInDefinition(definition: string, constraint: string): string | undefined {
  const start = `CONSTRAINT ${identifier(constraint)} FOREIGN`;
  const line = definition.split("\n").find((it) => it.includes(start));
  return / ON DELETE (CASCADE|SET \w+)/.exec(line ?? "")?.[1];
}
