import type { Entity, SpecRelation } from "../model/model.js";
import { mapFields } from "../runtime/values/field.js";
import type { Table } from "../runtime/values/table.js";
import type { Context } from "./context.js";
import { multilineObject, orderOptions } from "./fields.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, member, objectLiteral, properties } from "./text.js";

// Generates the declarations of computed fields and of relations.

const compiled = "compiledExpressions";

export function computedLiteral(context: Context, file: SourceFile, entity: Entity): Code {
  const own = member(file.value(context.path("compiled-fields.js"), compiled), entity.name);
  return multilineObject(
    mapFields(entity.table.computed ?? {}, (field, name) => {
      const parts = [...properties({ text: field.computed?.text }), `...${member(own, name)}`];
      return orderOptions({ ...field, computed: new Code(objectLiteral(parts)) });
    }),
  );
}

/** Bound expressions are not for people to read, so they have a file of their own. */
export function compiledFieldsFile(context: Context): SourceFile[] {
  const entities = context.server.entities.flatMap(({ name, table }) => {
    const fields = mapFields(table.computed ?? {}, ({ computed }) => ({
      reads: computed?.reads,
      expression: computed?.expression,
    }));
    return table.computed ? [[name, fields]] : [];
  });
  const file = context.file("compiled-fields.ts");
  file.addConstant({
    name: compiled,
    value: literal(Object.fromEntries(entities), 2),
    isExported: true,
    doc: "Compiled from the entities' computed fields. Review their SQL in `entities/`.",
  });
  return entities.length > 0 ? [file] : [];
}

export function relationsLiteral(
  relations: { readonly [name: string]: SpecRelation },
  tableName: (table: Table) => string,
): Code {
  const lazy = (table: () => Table) => new Code(`() => ${tableName(table())}`);
  return multilineObject(
    mapFields(relations, ({ table, by, link, where, sort, limit }) => ({
      table: lazy(table),
      by,
      ...(link && { link: { table: lazy(link.table), to: link.to } }),
      ...(where && { where }),
      ...(sort !== undefined && { sort }),
      ...(limit !== undefined && { limit }),
    })),
  );
}
