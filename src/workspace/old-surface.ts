import type { Detail, SurfaceDocument } from "../diff/document.js";
import { mapFields } from "../runtime/values/field.js";
import { isObject } from "../runtime/values/json.js";
import { type Declared, loadSpec } from "../spec/load.js";
import { Problems } from "../spec/problems.js";
import type { Sources } from "../spec/sources.js";
import { exposuresOf, type FieldFlags, jwtText } from "../surface/details.js";

/** Format 1 lacks hidden fields, `roles` and the issuer of tokens. The spec of the same commit has them. */
export function completeFromSpec(
  surface: SurfaceDocument,
  file: string,
  sources: Sources,
): SurfaceDocument {
  const { details } = surface;
  const spec = details && !details.fields && loadSpec(file, sources, new Problems());
  if (!spec || spec.top.name !== surface.server.name) return surface;
  const withRoles = (
    all: Record<string, Detail>,
    declared: readonly Declared<{ roles?: string[] | undefined }>[],
  ) =>
    mapFields(all, (detail, name) => ({
      ...detail,
      roles: declared.find((it) => it.name === name)?.value.roles,
    }));
  return {
    ...surface,
    details: {
      ...details,
      jwt: jwtText(spec.top.auth?.jwt),
      fields: Object.fromEntries(
        spec.entities.flatMap(({ name, value }) => exposuresOf(name, guardedFields(value.fields))),
      ),
      tools: withRoles(details.tools, spec.tools),
      resources: withRoles(details.resources, spec.resources),
      prompts: withRoles(details.prompts, spec.prompts),
    },
  };
}

/** A field may be written as its type alone. */
function guardedFields(fields: unknown): FieldFlags {
  return mapFields(isObject(fields) ? fields : {}, (field) => {
    const { hidden, readOnly, fields: parts } = isObject(field) ? field : {};
    return { hidden: hidden === true, readOnly: readOnly === true, fields: guardedFields(parts) };
  });
}
