import pluralize from "pluralize";
import type { Column } from "../../database/catalog/catalog.js";
import { code } from "../../diagnostics/diagnostic.js";
import type { ManyToMany, Side } from "./relations.js";
import { fail } from "./syntax.js";
import type { ModelTable } from "./tables.js";

/**
 * Returns the table behind an implicit many-to-many relation. It is in the schema of its first
 * side, and is undefined if either side has no table in `tables`, which is by model name.
 */
export function linkTableOf(
  { name, sides }: ManyToMany,
  tables: ReadonlyMap<string, ModelTable>,
  maxNameLength: number | undefined,
): ModelTable | undefined {
  const [first, second] = sides.map(({ model }) => tables.get(model.name));
  if (!first || !second) return undefined;
  const ends = [endOf("A", sides[0], sides[1], first), endOf("B", sides[1], sides[0], second)];
  return {
    schema: first.schema,
    model: { name, fields: new Map(ends.map(({ column, field }) => [column.name, field])) },
    table: {
      name: `_${name}`.slice(0, maxNameLength),
      isView: false,
      columns: ends.map(({ column }) => column),
      primaryKey: ["A", "B"],
      unique: [],
      foreignKeys: ends.map(({ column, target: { table, schema } }) => ({
        columns: [column.name],
        table: table.name,
        schema: schema === first.schema ? undefined : schema,
        targets: table.primaryKey,
        onDelete: "cascade",
      })),
      allowedWrites: ["create", "update", "delete"],
      checks: [],
      omissions: [],
    },
  };
}

/** The column holds the key of the record whose list, `own.field`, has the other column's record. */
function endOf(name: string, own: Side, other: Side, target: ModelTable) {
  const { primaryKey, columns } = target.table;
  const key = columns.find((it) => primaryKey.length === 1 && it.name === primaryKey[0]);
  if (!key)
    fail(
      own.field.place,
      `an implicit many-to-many relation needs an \`@id\` field in ${code(own.model.name)}`,
    );
  const { declared, shape } = key;
  const column: Column = { name, declared, shape, isNullable: false, isGenerated: false };
  const role = own.model === other.model ? pluralize.singular(other.field.name) : own.model.name;
  return { column, target, field: { name: `${role}_id`, backName: own.field.name } };
}
