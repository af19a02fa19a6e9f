import { code } from "../diagnostics/diagnostic.js";
import { operandOf } from "../runtime/values/field.js";
import type { LongFormField } from "../spec/field-schema.js";
import type { Declared } from "../spec/load.js";
import type { Place } from "../spec/place.js";
import { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import { resolveFields } from "./fields.js";
import type { Entity, EntityTable, SpecField } from "./model.js";

/** Gives a `ref` field the type of the key that it holds, and a link to the target table. */
export type ReferenceResolver = (
  spec: LongFormField,
  name: string,
  place: Place,
) => Omit<SpecField, "place"> | undefined;

const emptyTable: EntityTable = { entity: "", name: "", key: [], fields: {} };

/** `resolved` is filled in as the entities are resolved, and is read only afterwards. */
export function createReferenceResolver(
  declared: readonly Declared<EntitySpec>[],
  resolved: ReadonlyMap<string, Entity>,
  problems: Problems,
  visiting: readonly string[] = [],
): ReferenceResolver {
  return ({ ref = "", onDelete = "restrict", list, optional }, name, place) => {
    const target = problems.find(place.at("ref"), "entity", ref, declared);
    if (!target) return undefined;
    const [key, second] = [target.value.key ?? "id"].flat();
    const error =
      key === undefined || second !== undefined
        ? `${code(ref)} cannot be referred to, because its key is not one field`
        : visiting.includes(ref)
          ? "these keys refer to each other, so none has a type"
          : list
            ? "a reference cannot be a list; use an entity whose key is two references"
            : onDelete === "clear" && !optional
              ? "`onDelete: clear` needs the field to be optional"
              : undefined;
    if (error !== undefined || key === undefined)
      return problems.report("invalid-field", place.at("ref"), error ?? "");

    const written = target.value.fields[key];
    // The key's own errors are reported where it is declared. Only a cycle of keys is reported from
    // here.
    const inner = createReferenceResolver(declared, resolved, problems, [...visiting, ref]);
    const keyField =
      written === undefined
        ? { type: "integer" as const }
        : resolveFields({ [key]: written }, target.place.at("fields"), new Problems(), inner)[key];
    return (
      keyField && {
        ...operandOf(keyField),
        ...("renamedValues" in keyField && { renamedValues: keyField.renamedValues }),
        ...("timeFormat" in keyField && { timeFormat: keyField.timeFormat }),
        ref: {
          as: name.replace(/(?<=.)_id$/, ""),
          table: () => resolved.get(ref)?.table ?? emptyTable,
          onDelete,
        },
      }
    );
  };
}

/** Reports the errors that can be found only once all entities are known. */
export function checkReferences(entities: readonly Entity[], problems: Problems): void {
  for (const { table } of entities) {
    for (const [name, { ref, place }] of Object.entries(table.fields)) {
      if (!ref) continue;
      const conflicting = Object.entries(table.fields).find(
        ([other, it]) =>
          other !== name && (it.ref?.as === ref.as || (other === ref.as && it.fields)),
      );
      if (conflicting)
        problems.reportDuplicate(
          place.key,
          conflicting[1].place.key,
          `a path that starts with ${code(ref.as)} could mean two fields`,
          "rename one",
        );
      if (!table.fields[name]?.optional && isReachable(ref.table(), table, true)) {
        problems.report(
          "invalid-field",
          place.key,
          `${code(name)} is in a cycle of required references, so no first record could be created`,
          "make one of them optional",
        );
      }
    }
  }
}

/** Whether `to` is `from`, or can be reached from it through references. */
export function isReachable(from: EntityTable, to: EntityTable, isRequiredOnly: boolean): boolean {
  const reached = new Set([from]);
  for (const { fields } of reached) {
    for (const { ref, optional } of Object.values(fields))
      if (ref && !(isRequiredOnly && optional)) reached.add(ref.table());
  }
  return reached.has(to);
}
