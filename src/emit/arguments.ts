import { isDeepStrictEqual } from "node:util";
import type { Entity } from "../model/model.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { Argument, ChildInput, FieldArgument } from "../model/tools/tool.js";
import { arg } from "../runtime/tools/arg.js";
import { referenceNote } from "../runtime/tools/input.js";
import { mapFields } from "../runtime/values/field.js";
import type { DeclaredField, DeclaredFields } from "../runtime/values/inferred.js";
import { parsePath } from "../runtime/values/path-parser.js";
import type { ToolSurface } from "../surface/surface.js";
import { orderOptions, multilineObject, type FieldOptions } from "./fields.js";
import { entityOf } from "./links.js";
import type { SourceFile } from "./source-file.js";
import { Code, multilineArray, member, objectLiteral, properties } from "./text.js";
import type { BodyScope } from "./tools/body.js";

// An argument that maps to an entity's field refers to that field, so its limits are declared once.

/** The `arg` helper that derives an argument from a field. `same` uses the field unchanged. */
type Derivation = "lookup" | "filter" | "required" | "optional" | "same";

/** An entity's field, and the expression that refers to it. */
interface SourceField {
  readonly field: DeclaredField;
  /** Returns the expression, and imports what it needs. */
  readonly code: () => string;
}

type Members = Record<string, Code>;

const readDerivations: readonly Derivation[] = ["lookup", "filter"];

/**
 * Returns code for a tool's arguments. For a role's view of a tool, pass the unrestricted `entity`.
 */
export function toolArguments(
  scope: BodyScope,
  { tool, declaration }: ToolSurface,
  isIncluded: (name: string) => boolean = () => true,
  entity = tool.entity,
): Members {
  const selected = tool.arguments.filter(({ name }) => isIncluded(name));
  if (!entity) return declaredArguments(scope.file, selected, declaration.input);
  const { key, version, filters, inputFields, children, writes } = traitsOf(tool);
  const onFields = [...key, ...(version ? [version] : []), ...filters, ...inputFields];
  // Only a new record takes a field's default.
  const writeDerivations: Derivation[] =
    key.length > 0 ? ["required", "optional"] : ["same", "optional"];
  return membersFor(selected, declaration.input, (name, field) => {
    const path = onFields.find((it) => it.name === name)?.path;
    const child = children.find((it) => it.name === name);
    if (child) return childrenCode(scope, child, field);
    if (path === undefined) return builtInCode(scope.file, field);
    const derivations = inputFields.some((it) => it.name === name)
      ? writeDerivations
      : [...readDerivations, ...(writes ? (["required"] as const) : [])];
    return fieldCode(scope.file, name, field, sourceAt(scope, entity, path), derivations);
  });
}

function childrenCode(scope: BodyScope, { tool }: ChildInput, list: DeclaredField): Code {
  // In a role's view, the child's table is not the server's own.
  const entity = scope.context.server.entities.find(({ name }) => name === tool.entity.name);
  const parts = tool.inputFields.map(({ name, path, field }) => [
    name,
    fieldCode(scope.file, name, field, entity && sourceAt(scope, entity, path), [
      "same",
      "optional",
    ]),
  ]);
  const fields = multilineObject(Object.fromEntries(parts));
  return multilineObject({ ...comparable(list), fields });
}

/** Returns code for the variables of a resource's URI. */
export function uriVariablesCode(
  scope: BodyScope,
  entity: Entity,
  variables: readonly FieldArgument[],
): Members {
  return Object.fromEntries(
    variables.map(({ name, path, field }) => [
      name,
      fieldCode(scope.file, name, field, sourceAt(scope, entity, path), readDerivations),
    ]),
  );
}

/** Returns code for arguments that the spec declares in full. */
export function declaredArguments(
  file: SourceFile,
  all: readonly Argument[],
  advertised: DeclaredFields = {},
): Members {
  return membersFor(all, advertised, (name, field) => fieldCode(file, name, field));
}

/** `advertised` has the notes that say what each argument does. */
function membersFor(
  all: readonly Argument[],
  advertised: DeclaredFields,
  codeOf: (name: string, field: DeclaredField) => Code,
): Members {
  return Object.fromEntries(
    all.map(({ name, field }) => {
      const note = advertised[name]?.note;
      return [name, codeOf(name, { ...field, ...(note !== undefined && { note }) })];
    }),
  );
}

export function defineInputCode(file: SourceFile, members: Members): string {
  return `${file.runtime("defineInput")}(${multilineObject(members).text})`;
}

/** Returns undefined for a relation, which is no field. */
function sourceAt(
  { context, file }: BodyScope,
  entity: Entity,
  path: string,
): SourceField | undefined {
  const { table, column, parts, last } = parsePath(entity.table, path);
  if (table.relations?.[column.name]) return undefined;
  const owner = entityOf(context.server, table);
  const kind = column.field.computed ? "computedFields" : "fields";
  const code = () =>
    parts.reduce(
      (outer, { name }) => member(`${outer}.fields`, name),
      member(context.fields(file, owner, kind), column.name),
    );
  return { field: last.field, code };
}

/** Returns code for an argument such as `sort` or `clear`, whose choices grow with the entity. */
function builtInCode(file: SourceFile, field: DeclaredField): Code {
  const { values } = field;
  const ascending = values?.filter((_, at) => at % 2 === 0) ?? [];
  const choices = isDeepStrictEqual(arg.bothDirections(ascending), values)
    ? new Code(`${file.runtime("arg")}.bothDirections(${multilineArray(ascending).text})`)
    : values && multilineArray(values);
  return new Code(
    objectLiteral(properties({ ...comparable(field), ...(choices && { values: choices }) })),
  );
}

/**
 * Derives the argument from `source` with the fewest overrides. Writes the field out in full if no
 * derivation fits.
 */
function fieldCode(
  file: SourceFile,
  name: string,
  field: DeclaredField,
  source?: SourceField,
  derivations: readonly Derivation[] = [],
): Code {
  const parts = () =>
    field.fields &&
    multilineObject(
      mapFields(field.fields, (part, partName) =>
        fieldCode(file, partName, part, partOf(source, partName), ["same", "required", "optional"]),
      ),
    );
  const [best] = derivations
    .flatMap((derivation) => {
      const base = source && (derivation === "same" ? source.field : arg[derivation](source.field));
      const added = base && additions(comparable(base), comparable(field));
      return added ? [{ derivation, added }] : [];
    })
    .sort((a, b) => Object.keys(a.added).length - Object.keys(b.added).length);

  if (!source || !best) {
    const notes = [field.note, field.ref && referenceNote(field.ref, name)];
    const note = notes.filter(Boolean).join("; ") || undefined;
    const options = orderOptions({ ...comparable(field), ref: undefined, note, fields: parts() });
    return new Code(objectLiteral(properties(options)));
  }
  const { derivation, added } = best;
  const base =
    derivation === "same"
      ? source.code()
      : `${file.runtime("arg")}.${derivation}(${source.code()})`;
  const overrides = properties({ ...added, ...("fields" in added && { fields: parts() }) });
  return new Code(overrides.length === 0 ? base : objectLiteral([`...${base}`, ...overrides]));
}

function partOf(source: SourceField | undefined, name: string): SourceField | undefined {
  const field = source?.field.fields?.[name];
  return field && { field, code: () => member(`${source.code()}.fields`, name) };
}

/** Returns the options that matter to an argument, as plain data. */
function comparable(field: DeclaredField): FieldOptions {
  return orderOptions({
    ...field,
    optional: field.optional || undefined,
    column: undefined,
    computed: undefined,
    transitions: undefined,
    ref: field.ref?.table().entity,
    fields: field.fields && Object.entries(mapFields(field.fields, comparable)),
  });
}

/**
 * Returns the options to spread over `base` to get `target`, or undefined if a spread cannot do it.
 */
function additions(base: FieldOptions, target: FieldOptions): FieldOptions | undefined {
  const existing = new Map(Object.entries(base));
  const added = Object.entries(target).filter(
    ([name, value]) => !isDeepStrictEqual(existing.get(name), value),
  );
  const surplus = Object.keys(base).filter((name) => !(name in target));
  if (surplus.some((name) => name !== "example")) return undefined;
  if (added.some(([name]) => name === "type" || name === "ref")) return undefined;
  return Object.fromEntries([...added, ...surplus.map((name) => [name, undefined])]);
}
