import { portablePath } from "../diagnostics/paths.js";
import { indexedTable } from "../model/indexes.js";
import type { Entity, SpecField } from "../model/model.js";
import { isRequired } from "../runtime/values/field.js";
import { nounOf, type Table, uniqueGroups } from "../runtime/values/table.js";
import type { Context } from "./context.js";
import { fieldsLiteral, undescribed } from "./fields.js";
import { entityOf, linksType } from "./links.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, stringLiteral } from "./text.js";
import { typeOfFields, withShortComments } from "./types.js";

export async function entityFile(context: Context, entity: Entity): Promise<SourceFile> {
  const names = context.symbols.entity(entity);
  const file = context.file(`entities/${names.file}.ts`);
  const { table } = entity;
  const noun = nounOf(table);

  const row = await typeOfFields(file, table.fields, {
    isPresent: ({ optional }) => !optional,
    doc: meaningOf,
  });
  file.addType(
    names.row,
    withShortComments(row),
    entity.description ?? `One ${noun}, as it is stored.`,
  );
  const newRow = await typeOfFields<SpecField>(file, table.fields, { isPresent: isRequired });
  file.addType(
    names.newRow,
    newRow,
    "What a create takes. Defaults and automatic values may be left out.",
  );
  const keys = uniqueGroups(table).map((group) => {
    const picked = `Pick<${names.row}, ${group.map(stringLiteral).join(" | ")}>`;
    return group.some((name) => table.fields[name]?.optional) ? `Required<${picked}>` : picked;
  });
  file.addType(names.key, keys.join(" | ") || "never", `What identifies one ${noun}.`);

  const links = linksType(context, file, entity);
  if (links !== undefined) file.addType(names.links, links, "The paths across its references.");
  const tableName = (it: Table) => {
    const target = entityOf(context.server, it);
    return target === entity ? names.table : context.table(file, target);
  };

  const { unique = [], indexes = [], searched } = indexedTable(context.server, entity);
  const data = entity.data && [
    stringLiteral(portablePath(context.layout.root, entity.data.file)),
    file.runtime(entity.data.format, entity.data.format === "yaml" ? "yaml" : undefined),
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
    fields: fieldsLiteral(undescribed(table.fields), tableName),
    ...(unique.length > 0 && { unique }),
    ...(indexes.length > 0 && { indexes }),
    ...(searched && { searched }),
    ...(table.access && { access: new Code(literal(table.access, 1)) }),
    ...(table.isUnmanaged && { isUnmanaged: true }),
    ...(source && { data: new Code(source) }),
  };
  const type = `${file.runtimeType("TableOf")}<${names.row}>`;
  file.addConstant({ name: names.table, type, value: literal(definition, 1), isExported: true });
  return file;
}

function meaningOf({ description, unit }: SpecField): string | undefined {
  return description && unit ? `${description} (${unit})` : (description ?? unit);
}
