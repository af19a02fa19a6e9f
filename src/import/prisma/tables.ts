import {
  type Column,
  type ForeignKey,
  omittedIndex,
  type Table,
} from "../../database/catalog/catalog.js";
import type { Engine } from "../../database/engine.js";
import { code } from "../../diagnostics/diagnostic.js";
import { canBeAutomatic } from "../../model/field-rules.js";
import { isComparable, isJsonDocument } from "../../runtime/values/field.js";
import { parseExactJson } from "../../runtime/values/json.js";
import type { Model, ModelField } from "../database/models.js";
import { describeValues, descriptionOf } from "./comments.js";
import { valueOriginOf } from "./defaults.js";
import type { Reference } from "./relations.js";
import { fieldsIn, type Schema } from "./schema.js";
import { scalarShape } from "./shapes.js";
import {
  attributeOf,
  type Block,
  fail,
  type FieldNode,
  isIgnored,
  mainArgument,
  namedArgument,
  storedName,
  textIn,
} from "./syntax.js";

/** A table as Prisma creates it, with what its client knows besides. */
export interface ModelTable {
  readonly table: Table;
  readonly model: Model;
  /** The database schema, if the model names one. */
  readonly schema: string | undefined;
}

export interface TableContext {
  readonly schema: Schema;
  readonly timeFormat: ModelField["timeFormat"];
  readonly limits: Engine["prisma"];
}

/** `references` are those whose foreign keys the model holds. */
export function tableOf(
  block: Block,
  references: readonly Reference[],
  context: TableContext,
): ModelTable {
  const scalars = block.fields.filter(({ type }) => !context.schema.models.has(type.text));
  const isView = block.kind === "view";
  const [primaryKey = []] = groupsOf(block, "id").map(({ fields }) => fields);
  const unique = groupsOf(block, "unique");
  const identifying = new Set(
    [primaryKey, ...[...unique, ...references].map((it) => it.fields)].flat(),
  );
  const kept = scalars.filter((it) => reasonToOmit(it) === undefined);
  const omitted = scalars.filter((it) => reasonToOmit(it) !== undefined);
  const described = kept.map((field) => {
    const opposite = references.find(({ fields }) => fields.includes(field))?.to.field;
    return columnOf(field, identifying.has(field), opposite, context);
  });
  const canCreate = omitted.every(
    (it) => it.isOptional || it.isList || hasDatabaseDefault(it, context),
  );
  const schema = textIn(block, "schema");
  const table: Table = {
    name: storedName(block),
    isView,
    comment: descriptionOf(block),
    columns: described.map(({ column }) => column),
    // Nothing keeps a view's rows unique, whatever its attributes say.
    primaryKey: isView ? [] : primaryKey.map(storedName),
    unique: unique
      .filter((it) => !isView && !it.isPartial)
      .map(({ fields }) => fields.map(storedName)),
    foreignKeys: references.map((it) => foreignKeyOf(it, schema)),
    allowedWrites: isView ? [] : [...(canCreate ? (["create"] as const) : []), "update", "delete"],
    checks: [],
    omissions: [
      ...omitted.map(
        (it) => `${code(`${block.name}.${it.name}`)} is left out: it ${reasonToOmit(it)}`,
      ),
      ...unique
        .filter(({ isPartial }) => isPartial)
        .map(({ fields }) =>
          omittedIndex({ name: `${block.name}.${fields.map(({ name }) => name).join(", ")}` }),
        ),
    ],
  };
  const fields = new Map(described.map(({ column, field }) => [column.name, field]));
  return { table, model: { name: block.name, fields }, schema };
}

function reasonToOmit(field: FieldNode): string | undefined {
  if (isIgnored(field)) return "has `@ignore`";
  return field.type.text === "Unsupported" ? "has a type that Prisma does not support" : undefined;
}

function hasDatabaseDefault(field: FieldNode, { schema }: TableContext): boolean {
  return valueOriginOf(field, schema.enums.get(field.type.text)).defaultValue !== undefined;
}

/** Returns the groups of fields that the attribute declares, on single fields and on the model. */
function groupsOf(
  block: Block,
  name: "id" | "unique",
): { fields: FieldNode[]; isPartial: boolean }[] {
  const single = block.fields.flatMap((field) => {
    const attribute = attributeOf(field, name);
    return attribute ? [{ attribute, fields: [field] }] : [];
  });
  const composite = block.attributes
    .filter(({ text }) => text === name)
    .map((attribute) => {
      const list =
        mainArgument(attribute, "fields") ??
        fail(attribute.place, `${code(name)} needs a list of fields`);
      return { attribute, fields: fieldsIn(list, block) };
    });
  const groups = [...single, ...composite];
  if (name === "id" && groups[1])
    fail(
      groups[1].attribute.place,
      `${code(block.name)} has two ids`,
      "a key of several fields is `@@id([a, b])`",
    );
  return groups.map(({ attribute, fields }) => ({
    fields,
    isPartial: namedArgument(attribute, "where") !== undefined,
  }));
}

function columnOf(
  field: FieldNode,
  isIdentifying: boolean,
  opposite: FieldNode | undefined,
  { schema, timeFormat, limits }: TableContext,
): { column: Column; field: ModelField } {
  const choices = schema.enums.get(field.type.text);
  const { defaultValue, auto, length } = valueOriginOf(field, choices);
  const item = scalarShape(field, isIdentifying || auto !== undefined, limits?.stringLength) ?? {
    type: "string",
    choices: choices?.values.map(storedName),
  };
  const list = isComparable(item)
    ? { ...item, list: true }
    : {
        type: "string" as const,
        lossReason: `is a list of ${field.type.text}, which is read as text`,
      };
  const shape = field.isList ? list : item;
  const sentences = [
    descriptionOf(field) ?? (choices && descriptionOf(choices)),
    choices && describeValues(choices),
  ];
  return {
    column: {
      name: storedName(field),
      declared: field.type.text,
      shape,
      comment: sentences.filter(Boolean).join(" "),
      // Prisma reads null as an empty list.
      isNullable: field.isOptional || field.isList,
      defaultValue,
      isGenerated: false,
    },
    field: {
      name: field.name,
      auto: auto && canBeAutomatic(auto, shape.type) ? auto : undefined,
      length,
      // On SQLite, the column's own default for JSON is not valid.
      default:
        isJsonDocument(shape) && defaultValue?.by === "constant"
          ? parseExactJson(defaultValue.value)
          : undefined,
      timeFormat: shape.type === "datetime" ? timeFormat : undefined,
      backName: opposite?.name,
    },
  };
}

function foreignKeyOf(
  { to, fields, targets, onDelete }: Reference,
  own: string | undefined,
): ForeignKey {
  const schema = textIn(to.model, "schema");
  return {
    columns: fields.map(storedName),
    table: storedName(to.model),
    schema: schema === own ? undefined : schema,
    targets: targets.map(storedName),
    onDelete,
  };
}
