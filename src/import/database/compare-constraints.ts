import type { Column } from "../../database/catalog/catalog.js";
import { code } from "../../diagnostics/diagnostic.js";
import { actionsOf } from "../../model/tools/kinds.js";
import { identifier } from "../../runtime/schema/layout.js";
import { type Comparison, labelOf, report } from "./comparison.js";

export async function compareConstraints(it: Comparison): Promise<void> {
  const { entity, table, tools } = it;
  const { key, unique = [] } = entity.table;
  for (const group of [key, ...unique].filter(({ length }) => length > 0)) {
    const columns = group.flatMap((name) => it.columns.get(name) ?? []);
    if (columns.length === group.length) await compareUniqueness(it, group, columns);
  }
  for (const [name, column] of it.columns) compareReference(it, name, column);
  for (const tool of tools) {
    const { kind, name, place } = tool;
    const action = (tool.entity ? actionsOf(tool) : [])
      .map((it) => (it === "delete" && tool.entity?.table.softDelete ? "update" : it))
      .find((it) => it !== "read" && !table.allowedWrites.includes(it));
    if (action === undefined) continue;
    // Some views can be written to.
    const message = table.isView
      ? `${code(name)} writes to the view ${code(table.name)}, which the database may refuse`
      : `this user may not ${action} records of ${code(table.name)}, as ${code(name)} does`;
    report(it, !table.isView, place.key, message, `take \`${kind}\` out of the entity's tools`);
  }
}

async function compareUniqueness(
  it: Comparison,
  group: readonly string[],
  columns: readonly Column[],
): Promise<void> {
  const { entity, table, catalog } = it;
  const names = columns.map(({ name }) => name);
  const enforced = [table.primaryKey, ...table.unique, table.rowid ? [table.rowid.name] : []];
  if (enforced.some((parts) => parts.length > 0 && parts.every((part) => names.includes(part))))
    return;
  const filled = names.map((name) => `${identifier(name)} is not null`).join(" and ");
  const isRepeated = await catalog.hasRow(
    table.name,
    `where ${filled} group by ${names.map(identifier).join()} having count(*) > 1`,
  );
  // A view has no constraints, so only duplicate rows show a problem.
  if (table.isView && !isRepeated) return;
  const isKey = group === entity.table.key;
  const message = isRepeated
    ? `some rows share their ${labelOf(it, ...columns)}`
    : `no constraint keeps ${labelOf(it, ...columns)} unique`;
  const first = entity.table.fields[group.join()]?.place;
  if (isKey) report(it, true, entity.place.at("key"), message, `write \`key: ${realKey(it)}\``);
  else report(it, isRepeated, first ?? entity.place.at("unique"), message, "remove its `unique`");
}

function realKey({ table, columns }: Comparison): string {
  const names = table.primaryKey.map(
    (part) => [...columns].find(([, { name }]) => name === part)?.[0] ?? part,
  );
  return names.length === 1 ? names.join() : `[${names.join(", ")}]`;
}

function compareReference(it: Comparison, name: string, column: Column): void {
  const { entity, table, catalog } = it;
  const { ref, place = entity.place } = entity.table.fields[name] ?? {};
  const own = table.foreignKeys.filter(({ columns }) => columns.join() === column.name);
  // Many programs keep their references without a foreign key.
  if (!ref || own.length === 0) return;
  const target = catalog.fold(ref.table().name);
  const same = own.find((one) => one.schema === undefined && catalog.fold(one.table) === target);
  if (!same) {
    const message = `${labelOf(it, column)} refers to the table ${code(own[0]?.table ?? "")}`;
    return report(
      it,
      true,
      place.at("ref"),
      message,
      "name that table's entity, or give the field a `type`",
    );
  }
  const isInexpressible =
    same.onDelete === "set default" || (same.onDelete === "clear" && !column.isNullable);
  const rule = isInexpressible ? "restrict" : same.onDelete;
  if (rule === ref.onDelete) return;
  const message = `the database's rule for ${labelOf(it, column)} on delete is ${same.onDelete}`;
  report(it, false, place.at("onDelete"), message, `write \`onDelete: ${rule}\``);
}
