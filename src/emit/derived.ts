import type { Entity, SpecRelation } from "../model/model.js";
import { assignmentsOf } from "../model/tools/usage.js";
import { type Computation, mapFields } from "../runtime/values/field.js";
import type { Table } from "../runtime/values/table.js";
import type { Context } from "./context.js";
import { multilineObject, orderOptions } from "./fields.js";
import type { SourceFile } from "./source-file.js";
import { Code, literal, member, multilineArray, objectLiteral, properties } from "./text.js";

// Generates the declarations of expressions and of relations.

const compiled = "compiledExpressions";
const compiledModule = "compiled-fields.js";

export function computedLiteral(context: Context, file: SourceFile, entity: Entity): Code {
  const own = member(file.value(context.path(compiledModule), compiled), entity.name);
  return multilineObject(
    mapFields(entity.table.computed ?? {}, (field, name) =>
      orderOptions({
        ...field,
        computed: field.computed && declaration(field.computed, member(own, name)),
      }),
    ),
  );
}

function declaration(computation: Computation, compiledAt: string, rest: object = {}): Code {
  return new Code(
    objectLiteral([...properties({ text: computation.text, ...rest }), `...${compiledAt}`]),
  );
}

export function checksLiteral(context: Context, file: SourceFile, { name, table }: Entity): Code {
  const own = member(file.value(context.path(compiledModule), "compiledChecks"), name);
  return multilineArray(
    (table.checks ?? []).map((check, at) =>
      declaration(check, `${own}[${at}]`, {
        ...(check.message !== undefined && { message: check.message }),
      }),
    ),
  );
}

/** `path` is the key in the tool's `set`. */
export function assignmentLiteral(
  context: Context,
  file: SourceFile,
  tool: string,
  path: string,
  computation: Computation,
): Code {
  const own = member(file.value(context.path(compiledModule), "compiledAssignments"), tool);
  return declaration(computation, member(own, path));
}

/** Bound expressions are not for people to read, so they have a file of their own. */
export function compiledFieldsFile(context: Context): SourceFile[] {
  const { entities, tools } = context.server;
  const bound = ({ reads, expression }: Computation) => ({ reads, expression });
  const all = {
    [compiled]: entities.map(({ name, table }) => [
      name,
      mapFields(table.computed ?? {}, ({ computed }) => computed && bound(computed)),
    ]),
    compiledChecks: entities.map(({ name, table }) => [
      name,
      Object.fromEntries((table.checks ?? []).map(bound).entries()),
    ]),
    compiledAssignments: tools.map((tool) => [
      tool.name,
      mapFields(Object.fromEntries(assignmentsOf(tool)), (it) =>
        "expression" in it ? bound(it.expression) : undefined,
      ),
    ]),
  } satisfies Record<string, [string, object][]>;
  const file = context.file("compiled-fields.ts");
  const constants = Object.entries(all).flatMap(([name, owners]) => {
    const used = owners.filter(([, members]) => Object.keys(members).length > 0);
    return used.length > 0 ? [{ name, value: literal(Object.fromEntries(used), 2) }] : [];
  });
  for (const constant of constants)
    file.addConstant({
      ...constant,
      isExported: true,
      doc: "Compiled from the spec's expressions. Review their SQL where they are used.",
    });
  return constants.length > 0 ? [file] : [];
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
