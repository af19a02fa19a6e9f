import type { Catalog, Column } from "../../database/catalog/catalog.js";
import { code } from "../../diagnostics/diagnostic.js";
import { isComparableScalar } from "../../model/field-rules.js";
import { asciiSnakeCase } from "../../naming/words.js";
import { joinList, shorten } from "../../runtime/text/wording.js";
import { isNumeric } from "../../runtime/values/field.js";
import type { EntityKind } from "../../spec/tool-schema.js";
import type { DraftEntity } from "../fields.js";
import { NameAllocator } from "../names.js";
import { fieldOf } from "./fields.js";
import { columnsNamed } from "./keys.js";
import { aliasOf, type Model } from "./models.js";
import type { MappedTable } from "./references.js";

/** This leaves room for the generated text in a tool description's 1,024 characters. */
const maxDescriptionLength = 400;

/** Names of integer columns that are worth summing. */
const quantity =
  /(?:^|_)(?:quantity|qty|amount|total|count|price|cost|cents|salary|balance|revenue|sales|stock|units|score|points|votes|views|population|duration)(?:_|$)/;

export function entityOf(
  mapped: MappedTable,
  catalog: Catalog,
  write: boolean,
  omissions: string[],
): DraftEntity | undefined {
  const { table, model, name, plural, key, links } = mapped;
  const tools = toolsOf(mapped, write);
  const isWritten = tools.includes("create") || tools.includes("update");
  const columns = [...key.filter((it) => it === table.rowid), ...table.columns];
  const names = fieldNames(columns, model);
  const nameOf = (column: Column) => names.get(column) ?? "";
  const unique = uniqueGroups(mapped, omissions);
  const fields = columns.map((column) => {
    const isUnique = unique.some((group) => group.includes(column));
    const { description, ...field } = fieldOf(column, nameOf(column), mapped, {
      isWritten,
      isUnique,
    });
    // Two records may be written in the same instant, so only the database can refuse that.
    const isStamp = field.auto === "created" || field.auto === "updated";
    const stored = {
      unique:
        (!isStamp && unique.some(([only, second]) => only === column && !second)) || undefined,
      column: catalog.fold(column.name) === nameOf(column) ? undefined : column.name,
    };
    return [nameOf(column), { ...field, ...stored, description }] as const;
  });
  if (fields.every(([, { hidden }]) => hidden)) {
    omissions.push(`${code(table.name)} is left out: it has no column that callers may see`);
    return undefined;
  }

  for (const column of columns.filter((it) => it.shape.lossReason !== undefined && !links.has(it)))
    omissions.push(`${code(`${table.name}.${column.name}`)} ${column.shape.lossReason}`);
  const comment = table.comment?.trim() || undefined;
  if (comment && comment.length > maxDescriptionLength)
    omissions.push(
      `the comment on ${code(table.name)} is cut to ${maxDescriptionLength} characters`,
    );
  if (write) omissions.push(...omittedFromWrites(mapped, isWritten));

  const groups = unique.filter(({ length }) => length > 1).map((group) => group.map(nameOf));
  return {
    name,
    plural,
    key: key.map(nameOf),
    fields: Object.fromEntries(fields),
    backNames: new Map(columns.map((it) => [nameOf(it), model?.fields.get(it.name)?.backName])),
    options: {
      description: comment && shorten(comment, maxDescriptionLength),
      table: catalog.fold(table.name) === plural ? undefined : table.name,
      tools: toolsOption(tools, key.length > 0),
      unique: groups.length > 0 ? groups : undefined,
    },
  };
}

/** A column whose name is already a valid field name gets that name first. */
function fieldNames(columns: readonly Column[], model: Model | undefined): Map<Column, string> {
  const names = new NameAllocator("field", { maxLength: 56 });
  const nameOf = ({ name }: Column) => aliasOf(model, name);
  const isChanged = (it: Column) => Number(asciiSnakeCase(nameOf(it)) !== nameOf(it));
  const ordered = [...columns].sort((a, b) => isChanged(a) - isChanged(b));
  return new Map(ordered.map((it) => [it, names.claim(nameOf(it))]));
}

function uniqueGroups({ table, key }: MappedTable, omissions: string[]): Column[][] {
  const byNames = new Map(table.unique.map((names) => [JSON.stringify([...names].sort()), names]));
  return [...byNames.values()].flatMap((names) => {
    const group = columnsNamed(table, names);
    if (key.length > 0 && key.every((it) => group?.includes(it))) return [];
    if (group?.every(({ shape }) => isComparableScalar(shape))) return [group];
    if (names.join() !== table.primaryKey.join())
      omissions.push(
        `the uniqueness of ${code(`${table.name}.${names.join(", ")}`)} cannot be declared, so only the database enforces it`,
      );
    return [];
  });
}

function toolsOf({ table, model, key, links }: MappedTable, write: boolean): EntityKind[] {
  const others = table.columns.filter((it) => !key.includes(it));
  const wordsOf = ({ name }: Column) => asciiSnakeCase(aliasOf(model, name));
  const isMeasure = (column: Column) =>
    isNumeric({ type: column.shape.type }) &&
    !column.shape.list &&
    !links.has(column) &&
    !/(?:^|_)(?:id|lat|latitude|lng|lon|longitude)$/.test(wordsOf(column)) &&
    (!column.shape.type.includes("int") || quantity.test(wordsOf(column)));
  // If a record has only key columns, `get` returns nothing that a search does not.
  const isKeyOnly = others.length === 0 && key.length > 1;
  const writes = write && key.length > 0 ? table.allowedWrites : [];
  return [
    ...(key.length > 0 && !isKeyOnly ? (["get"] as const) : []),
    "search",
    ...writes.filter((it) => it !== "update" || others.length > 0),
    ...(others.some((it) => isMeasure(it) || it.shape.choices) ? (["aggregate"] as const) : []),
  ];
}

function toolsOption(tools: readonly EntityKind[], hasKey: boolean): unknown {
  if (tools.join() === "get,search,create,update,delete") return "crud";
  return tools.join() === (hasKey ? "get,search" : "search") ? undefined : tools;
}

function omittedFromWrites({ table, key }: MappedTable, isWritten: boolean): string[] {
  const denied = (["create", "update", "delete"] as const).filter(
    (it) => !table.allowedWrites.includes(it),
  );
  const checks = isWritten ? table.checks : [];
  return [
    ...(denied.length > 0 && key.length > 0 && !table.isView
      ? [
          `${code(table.name)} has no tool to ${joinList(denied, "or")}: the database would refuse it`,
        ]
      : []),
    ...checks.map(
      (it) =>
        `${code(table.name)} has the check ${code(it.trim().replace(/\s+/g, " "))}, which only the database enforces`,
    ),
  ];
}
