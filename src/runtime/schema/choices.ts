import { sql } from "kysely";
import { StartError } from "../common/errors.js";
import { fromColumn } from "../query/codec.js";
import type { Database } from "../query/database.js";
import { quote } from "../text/wording.js";
import type { Field } from "../values/field.js";
import { isValues, type Json } from "../values/json.js";
import { columnOf, type Table } from "../values/table.js";

/**
 * Marks a migration that removes choices. The check runs after the last pending migration, so that
 * a later one with `renamedValues` can convert the records that made an earlier one fail.
 */
export const choicesCheck =
  "-- mcpgen: check that every stored value of an enum is one of its choices";

const pageSize = 10_000;

function hasChoices({ values, fields = {} }: Field): boolean {
  return values !== undefined || Object.values(fields).some(hasChoices);
}

function* invalidChoicesIn(
  field: Field,
  value: Json | undefined,
  path: string,
): Generator<readonly [string, Json]> {
  if (value === undefined || value === null) return;
  if (Array.isArray(value)) for (const item of value) yield* invalidChoicesIn(field, item, path);
  else if (field.values && !field.values.some((it) => it === value)) yield [path, value];
  else if (isValues(value))
    for (const [name, part] of Object.entries(field.fields ?? {}))
      yield* invalidChoicesIn(part, value[name], `${path}.${name}`);
}

export async function refuseInvalidChoices(
  database: Database,
  tables: readonly Table[],
  outcome: string,
): Promise<void> {
  for (const table of tables) {
    for (const [name, field] of Object.entries(table.fields).filter(([, it]) => hasChoices(it))) {
      const stored = database.dialect.asText(sql.id(columnOf(table, name)));
      for (let after = sql`is not null`; ;) {
        const rows = await database.query(
          sql`select distinct ${stored} from ${sql.id(table.name)} where ${stored} ${after} order by 1 limit ${sql.lit(pageSize)}`,
        );
        for (const [text] of rows) {
          const [found] = invalidChoicesIn(
            field,
            fromColumn(field, String(text)),
            `${table.entity}.${name}`,
          );
          if (!found) continue;
          const [path, value] = [found[0], quote(found[1])];
          throw new StartError(
            `stored records hold ${value} in ${path}, which is not one of its choices, so ${outcome}. Give the field \`renamedValues: { ${value}: NEW_CHOICE }\` or that choice, and run \`mcpgen generate\`; or change those records.`,
          );
        }
        if (rows.length < pageSize) break;
        after = sql`> ${rows.at(-1)?.[0]}`;
      }
    }
  }
}
