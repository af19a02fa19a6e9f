import { stringify } from "yaml";
import type { Column } from "../../database/catalog/catalog.js";
import { holdsBlanks } from "../../database/catalog/values.js";
import { code } from "../../diagnostics/diagnostic.js";
import { maxFields } from "../../model/limits.js";
import type { SpecField } from "../../model/model.js";
import { actionsOf, traitsOf } from "../../model/tools/kinds.js";
import type { Tool } from "../../model/tools/tool.js";
import { identifier } from "../../runtime/schema/layout.js";
import { nearest } from "../../runtime/text/nearest.js";
import { joinList } from "../../runtime/text/wording.js";
import { columnOf } from "../../runtime/values/table.js";
import { type DraftField, fieldsSection } from "../fields.js";
import { NameAllocator } from "../names.js";
import { type Comparison, labelOf, report } from "./comparison.js";
import { typeOf } from "./fields.js";
import { mismatchOf } from "./mismatch.js";
import { nameProblem, needsValue } from "./tables.js";

export async function compareField(it: Comparison, name: string, field: SpecField): Promise<void> {
  const { catalog, table, entity } = it;
  const column = it.columns.get(name);
  if (!column) {
    const columnName = columnOf(entity.table, name);
    const free = undeclared(it).map((other) => other.name);
    const [guess] = nearest(columnName, free);
    const hint =
      guess === undefined
        ? "remove the field, or give it the right `column`"
        : `write \`column: ${guess}\``;
    const message = `${code(table.name)} has no column ${code(columnName)} that can be read`;
    return report(it, true, field.place.at("column"), message, hint);
  }
  const label = labelOf(it, column);
  const mismatch = mismatchOf(field, column, catalog);
  if (mismatch) {
    const type = field.list ? `list of ${field.type}` : field.type;
    const message = `${label} ${mismatch.reason}, which does not fit the field's ${type}`;
    const hint = `write ${declaration(name, column, { column: field.column })}`;
    report(it, mismatch.isFatal, field.place.key, message, hint);
  }
  // Every column of a view is nullable, so a view's rows are checked instead.
  const mayBeNull =
    !field.optional &&
    column.isNullable &&
    (!table.isView ||
      (await catalog.hasRow(table.name, `where ${identifier(column.name)} is null`)));
  if (mayBeNull) {
    const hint = entity.table.key.includes(name) ? "choose another `key`" : "add `optional: true`";
    report(it, true, field.place.key, `${label} may be null, and the field is required`, hint);
  }
  compareWrites(it, name, field, column);
}

function compareWrites(it: Comparison, name: string, field: SpecField, column: Column): void {
  const [label, place] = [labelOf(it, column), field.place.key];
  const writer = it.tools.find((tool) => writes(tool, name, field));
  const creator = creatorIn(it);
  if (writer && column.isGenerated) {
    const message = `the database computes ${label}, and ${code(writer.name)} writes it`;
    return report(it, true, place, message, "add `readOnly: true` and `optional: true`");
  }
  if (creator && field.auto === "increment" && !column.defaultValue && !column.isGenerated) {
    const message = `the database does not number ${label}, so ${code(creator.name)} would fail`;
    report(it, true, field.place.at("auto"), message, "write `type: integer` in place of `auto`");
  }
  // A field whose column holds blanks is optional for that reason, and is not reported.
  const mayBeOmitted =
    field.optional && field.default === undefined && !holdsBlanks(column, field.type);
  if (creator && mayBeOmitted && needsValue(column)) {
    const isGiven = writes(creator, name, field);
    const isSet = traitsOf(creator).set.some((one) => one.name === name);
    const message = `${label} needs a value, which ${code(creator.name)} ${isGiven ? "may" : "does"} not give`;
    const hint = isGiven ? "make the field required" : "give the field a `default`";
    if (!isSet) report(it, true, place, message, hint);
  }
  const { choices, maxLength } = column.shape;
  const refused = field.values?.filter((value) => choices?.includes(value) === false) ?? [];
  if (refused.length > 0) {
    const message = `${label} does not allow ${joinList(refused.map(code), "or")}`;
    report(it, writer !== undefined, field.place.at("enum"), message, "take that out of `enum`");
  }
  if (writer && it.catalog.enforcesTypes && (maxLength ?? Infinity) < (field.maxLength ?? 0)) {
    const message = `${label} takes at most ${maxLength} characters`;
    report(it, true, field.place.at("maxLength"), message, `write \`maxLength: ${maxLength}\``);
  }
}

function creatorIn({ tools }: Comparison): Tool | undefined {
  return tools.find((tool) => tool.entity && actionsOf(tool).includes("create"));
}

function writes(tool: Tool, name: string, field: SpecField): boolean {
  if (!tool.entity || !actionsOf(tool).some((it) => it === "create" || it === "update"))
    return false;
  const { inputFields, set } = traitsOf(tool);
  return (
    inputFields.some(({ path }) => path === name) ||
    set.some((it) => it.name === name) ||
    (field.auto !== undefined && field.auto !== "increment")
  );
}

export function compareUndeclared(it: Comparison): void {
  const { entity, catalog } = it;
  const creator = creatorIn(it);
  const names = new NameAllocator("field", { taken: Object.keys(entity.table.fields) });
  const taken = new Map([...it.columns.values()].map((one) => [one.name.toLowerCase(), one]));
  for (const column of undeclared(it)) {
    const isBlocking = creator !== undefined && needsValue(column);
    const isDeclarable = taken.size < maxFields && nameProblem(column.name, taken) === undefined;
    if (!isBlocking && (!isDeclarable || it.wasImported(column))) continue;
    const name = names.claim(column.name);
    const stored = catalog.fold(column.name) === name ? undefined : column.name;
    const message = isBlocking
      ? `${labelOf(it, column)} needs a value, which ${code(creator.name)} does not give`
      : `${labelOf(it, column)} is not in the spec`;
    const hint = `add ${declaration(name, column, { column: stored })}`;
    report(it, isBlocking, entity.place.at("fields").key, message, hint);
  }
}

function undeclared({ table, columns }: Comparison): Column[] {
  const declared = new Set(columns.values());
  return table.columns.filter((it) => !declared.has(it));
}

/** Returns the spec line that would declare a column. */
function declaration(name: string, column: Column, options: DraftField): string {
  const { shape, isNullable, isGenerated } = column;
  const field = {
    ...typeOf(shape, false),
    optional: isNullable || isGenerated || holdsBlanks(column, shape.type),
    readOnly: isGenerated || undefined,
    ...options,
  };
  const line = stringify(fieldsSection({ [name]: field }), {
    collectionStyle: "flow",
    lineWidth: 0,
  });
  return `\`${line.trim().slice("{ ".length, -" }".length)}\``;
}
