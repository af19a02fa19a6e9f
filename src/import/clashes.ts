import { mapFields } from "../runtime/values/field.js";
import type { DraftEntity, DraftField } from "./fields.js";
import { NameAllocator } from "./names.js";

/** Renames the fields whose names would mean something else in an argument or a path. */
export function renameClashingFields(draft: DraftEntity): DraftEntity {
  const { name: entity, key, fields, options } = draft;
  const names = new NameAllocator("field", { taken: Object.keys(fields) });
  const clashes = (name: string, field: DraftField) =>
    (name === `${entity}_id` && key.includes("id")) ||
    (name === `${entity}_clear` && "clear" in fields) ||
    ((field.ref ?? field.fields) !== undefined && fields[`${name}_id`]?.ref !== undefined);
  const renamed = mapFields(fields, (field, name) =>
    clashes(name, field) ? names.claim(name) : name,
  );
  const rename = (it: unknown): unknown =>
    Array.isArray(it) ? it.map(rename) : (renamed[String(it)] ?? it);
  return {
    ...draft,
    options: {
      ...options,
      ...("unique" in options && { unique: options.unique && rename(options.unique) }),
    },
    key: key.map((it) => renamed[it] ?? it),
    fields: Object.fromEntries(
      Object.entries(fields).map(([name, field]) => [
        renamed[name],
        renamed[name] === name ? field : { ...field, column: field.column ?? name },
      ]),
    ),
  };
}
