import { portablePath } from "../diagnostics/paths.js";
import type { DataSource } from "../model/data.js";
import { indexedTable } from "../model/indexes.js";
import type { Entity, SpecField, SpecFields } from "../model/model.js";
import { nounOf, type Table, uniqueGroups } from "../runtime/values/table.js";
import type { Context } from "./context.js";
import { checksLiteral, computedLiteral, relationsLiteral } from "./derived.js";
import { fieldsLiteral } from "./fields.js";
import { entityOf, linksType, relationsType } from "./links.js";
import type { SourceFile } from "./source-file.js";
import { Code, multilineArray, literal, stringLiteral } from "./text.js";
import { typeOfFields, withShortComments } from "./types.js";

export async function entityFile(context: Context, entity: Entity): Promise<SourceFile> {
  const names = context.symbols.entity(entity);
  const file = context.file(`entities/${names.file}.ts`);
  const { table } = entity;
  const noun = nounOf(table);

  const typeOf = async (fields: SpecFields) =>
    withShortComments(
      await typeOfFields(file, fields, { isPresent: ({ optional }) => !optional, doc: fieldDoc }),
    );
  file.addType(
    names.row,
    await typeOf(table.fields),
    entity.description ?? `One ${noun}, as it is stored.`,
  );
  if (table.computed)
    file.addType(names.computed, await typeOf(table.computed), `What a read adds to one ${noun}.`);
  file.addType(
    names.newRow,
    `${file.runtimeType("NewOf")}<typeof ${names.fields}, ${names.row}>`,
    "The input of `create`. Defaults and automatic values may be omitted.",
  );
  const keys = uniqueGroups(table).map((group) => {
    const picked = `Pick<${names.row}, ${group.map(stringLiteral).join(" | ")}>`;
    return group.some((name) => table.fields[name]?.optional) ? `Required<${picked}>` : picked;
  });
  file.addType(names.key, keys.join(" | ") || "never", `The fields that identify one ${noun}.`);

  const links = linksType(context, file, entity);
  if (links !== undefined)
    file.addType(names.links, links, "The paths that lead through this entity's references.");
  const relations = relationsType(context, file, entity);
  if (relations !== undefined)
    file.addType(names.relations, relations, "The children that a read can ask for, by relation.");
  const tableName = (it: Table) => {
    const target = entityOf(context.server, it);
    return target === entity ? names.table : context.table(file, target);
  };

  file.addConstant({
    name: names.fields,
    value: `${file.runtime("defineFields")}(${fieldsLiteral(table.fields, tableName).text})`,
    isExported: true,
    doc: `Generated from \`entities.${entity.name}.fields\`. The tools take their limits from here.`,
  });

  if (table.computed)
    file.addConstant({
      name: names.computedFields,
      value: `${file.runtime("defineFields")}(${computedLiteral(context, file, entity).text})`,
      isExported: true,
    });

  const { unique = [], indexes = [], searched } = indexedTable(context.server, entity);
  const data = entity.data && [
    stringLiteral(portablePath(context.layout.root, entity.data.file)),
    readerCode(file, entity.data),
  ];
  const former = entity.data?.read.former ?? {};
  const plain = data && `${file.runtime("dataFile")}(${data.join(", ")})`;
  const source =
    Object.keys(former).length > 0
      ? `${file.runtime("withFormerNames")}(${plain}, ${literal(former)})`
      : plain;
  const definition = {
    entity: table.entity,
    name: table.name,
    key: table.key,
    fields: new Code(names.fields),
    ...(table.computed && { computed: new Code(names.computedFields) }),
    ...(table.relations && { relations: relationsLiteral(table.relations, tableName) }),
    ...(unique.length > 0 && { unique }),
    ...(table.softDelete !== undefined && { softDelete: table.softDelete }),
    ...(table.checks && { checks: checksLiteral(context, file, entity) }),
    ...(table.noOverlap && {
      noOverlap: multilineArray(table.noOverlap.map(({ place: _place, ...rule }) => rule)),
    }),
    ...(indexes.length > 0 && { indexes: multilineArray(indexes) }),
    ...(searched && { searched: multilineArray(searched) }),
    ...(table.access && { access: new Code(literal(table.access, 1)) }),
    ...(table.isUnmanaged && { isUnmanaged: true }),
    ...(source && { data: new Code(source) }),
  };
  file.addConstant({
    name: names.table,
    type: `${file.runtimeType("TableOf")}<${names.row}, ${names.key}>`,
    value: `${file.runtime("defineTable")}(${literal(definition, 1)})`,
    isExported: true,
    doc: `Generated from \`entities.${entity.name}\`.`,
  });
  return file;
}

function fieldDoc({ description, unit }: SpecField): string | undefined {
  return description && unit ? `${description} (${unit})` : (description ?? unit);
}

function readerCode(file: SourceFile, { format, sheet, encoding }: DataSource): string {
  if (format === "workbook")
    return `${file.runtime("workbookSheet", format)}(${sheet === undefined ? "" : stringLiteral(sheet)})`;
  const reader = file.runtime(format, format === "yaml" ? format : undefined);
  return encoding === undefined
    ? reader
    : `${file.runtime("inEncoding")}(${stringLiteral(encoding)}, ${reader})`;
}
