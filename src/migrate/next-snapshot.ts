import type { Snapshot, StoredColumn, StoredColumns } from "../database/migration/snapshot.js";
import type { SpecFields } from "../model/model.js";
import type { Columns } from "../runtime/schema/layout.js";
import { mapFields } from "../runtime/values/field.js";
import { ruleTexts } from "../surface/rule-texts.js";
import type { ColumnPair, SchemaDifference } from "./pairs.js";

/**
 * Returns the snapshot's tables after the migration. `hasDefault` comes from the engine's planner.
 */
export function tablesAfter(
  { tables }: SchemaDifference,
  hasDefault: (pair: ColumnPair) => boolean,
): Snapshot["tables"] {
  const names = tables.map(({ entity }) => entity.name);
  return Object.fromEntries(
    tables.map(({ entity, next, pairs, old }) => {
      const columns = mapFields(
        storedColumns(entity.table.fields, next.columns, pairs),
        (column, name): StoredColumn => {
          const isDefaulted = old && pairs.some((it) => it.name === name && hasDefault(it));
          return { ...column, ...(isDefaulted && { hasDefault: true }) };
        },
      );
      const [rules, rename] = [ruleTexts(entity.table), appliedRename(entity.renamedFrom, names)];
      return [entity.name, { ...next, ...rename, ...(rules.length > 0 && { rules }), columns }];
    }),
  );
}

/**
 * A rename is recorded only if its old name is still in use, since only then could it be applied
 * again.
 */
function appliedRename(
  renamedFrom: string | undefined,
  names: readonly string[],
): { renamedFrom?: string } {
  return renamedFrom !== undefined && names.includes(renamedFrom) ? { renamedFrom } : {};
}

function storedColumns(
  fields: SpecFields,
  columns: Columns,
  pairs: readonly ColumnPair[],
): StoredColumns {
  return mapFields(columns, (column, name): StoredColumn => {
    const [field, pair] = [fields[name], pairs.find((it) => it.name === name)];
    const choices = field?.ref ? undefined : field?.values && [...field.values].sort();
    // No record can hold a removed value, so its rename stays in the snapshot after the spec drops
    // it.
    const past = mapFields(pair?.old?.renamedValues ?? {}, (to, from) =>
      choices?.includes(from) === false ? to : undefined,
    );
    const renamedValues = choices ? { ...past, ...field?.renamedValues } : {};
    return {
      ...column,
      ...(column.parts && {
        parts: storedColumns(field?.fields ?? {}, column.parts, pair?.parts.pairs ?? []),
      }),
      ...(choices && { choices }),
      ...appliedRename(field?.renamedFrom, Object.keys(columns)),
      ...(Object.keys(renamedValues).length > 0 && { renamedValues }),
    };
  });
}
