import type { Column, Table } from "../../database/catalog/catalog.js";
import { holdsBlanks } from "../../database/catalog/values.js";
import { code } from "../../diagnostics/diagnostic.js";
import { isComparableScalar } from "../../model/field-rules.js";
import { joinList } from "../../runtime/text/wording.js";
import { isSecretColumn, type Model } from "./models.js";

/** Returns the columns with these names, if the table has them all. */
export function columnsNamed(table: Table, names: readonly string[]): Column[] | undefined {
  const found = names.flatMap((name) => table.columns.find((it) => it.name === name) ?? []);
  return found.length === names.length ? found : undefined;
}

/** Picks the primary key, or else a unique constraint, or else the rowid if tools must write. */
export function keyOf(
  table: Table,
  model: Model | undefined,
  write: boolean,
  omissions: string[],
): readonly Column[] {
  const { name, primaryKey, unique, rowid } = table;
  const groups = [primaryKey, ...[...unique].sort((a, b) => a.length - b.length)];
  const chosen = groups.find((it) => it.length > 0 && keyProblem(table, model, it) === undefined);
  const declared = chosen && columnsNamed(table, chosen);
  const key = declared ?? (write && rowid ? [rowid] : []);
  if (chosen === primaryKey || table.isView) return key;
  const cause =
    primaryKey.length === 0
      ? `${code(name)} has no primary key`
      : `the primary key of ${code(name)} ${keyProblem(table, model, primaryKey)}`;
  const names = key.map((it) => code(it.name));
  omissions.push(
    key.length === 0
      ? `${cause}, so its records can only be searched`
      : `${cause}, so its key is ${joinList(names, "and")}${declared ? "" : ", which a VACUUM may renumber"}`,
  );
  return key;
}

function keyProblem(
  table: Table,
  model: Model | undefined,
  names: readonly string[],
): string | undefined {
  const columns = columnsNamed(table, names);
  if (!columns) return "has a column that is left out";
  if (columns.some((it) => it.isNullable || holdsBlanks(it, it.shape.type)))
    return "is empty in some rows";
  if (!columns.every(({ shape }) => isComparableScalar(shape)))
    return "is a blob, an array or JSON";
  // Callers see every key.
  return columns.some(({ name, shape }) => isSecretColumn(model, name, shape))
    ? "looks like a secret"
    : undefined;
}
