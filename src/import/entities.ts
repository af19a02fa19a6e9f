import { looksSecret } from "../model/secrets.js";
import { mapFields, scalarTypes } from "../runtime/values/field.js";
import { Commented } from "./draft.js";
import { type DraftField, type DraftFields, fieldsSection } from "./fields.js";

/** A table or a file's records, with the names that the spec will use. */
export interface DraftEntity {
  readonly name: string;
  /** As in tool names. */
  readonly plural: string;
  /** The entity's own keys in the spec, such as `table`, `data` and `tools`. */
  readonly options: object;
  readonly key: readonly string[];
  readonly fields: DraftFields;
  readonly comment?: string | undefined;
}

/** The spec's `entities` and `tools`. */
export function entitySections(entities: readonly DraftEntity[]): { entities: object } {
  const section = entities.map(({ name, options, key, fields, comment }) => {
    const entity = {
      ...options,
      key: key.join() === "id" ? undefined : key.length === 1 ? key[0] : key,
      fields: fieldsSection(
        mapFields(fields, (field, it) => (key.includes(it) ? field : guarded(field, it))),
      ),
    };
    return [name, comment === undefined ? entity : new Commented(entity, comment)];
  });
  return { entities: Object.fromEntries(section) };
}

function guarded(field: DraftField, name: string): DraftField {
  if (field.fields) return { ...field, fields: mapFields(field.fields, guarded) };
  const type = scalarTypes.find((it) => it === field.type);
  return type && looksSecret(name, { type })
    ? { ...field, hidden: true, comment: "Hidden from callers, because it looks like a secret." }
    : field;
}
