import { code } from "../../diagnostics/diagnostic.js";
import { bindQuery } from "../../runtime/sql/bind/index.js";
import { type OutputColumn, outputOf, pathsReadBy } from "../../runtime/sql/output.js";
import { hasAll, type Reads, schemaOf } from "../../runtime/sql/schema.js";
import type { BoundQuery } from "../../runtime/sql/tree.js";
import { type Field, mapFields } from "../../runtime/values/field.js";
import type { DeclaredField } from "../../runtime/values/inferred.js";
import { splitPath } from "../../runtime/values/paths.js";
import type { Place } from "../../spec/place.js";
import type { Problems } from "../../spec/problems.js";
import type { SpecField, SpecFields } from "../model.js";
import { nameError } from "../names.js";
import { bindReporting } from "../sql-errors.js";
import { reportUnused, resolveInputs, splitInputs } from "./inputs.js";
import { tablesOf } from "./tables.js";
import type { ReportTool, ResolveContext } from "./tool.js";
import { computedResult, noPaths, noUserCode, type StandaloneKindDefinition } from "./traits.js";

export const reportKind: StandaloneKindDefinition<ReportTool> = {
  options: ["input", "one", "format"],
  usage: "report",
  resolve: resolveReport,
  forReader: (tool, readable) =>
    hasAll(schemaOf(tablesOf(readable)), readsOf(tool)) ? tool : undefined,
  traits: ({ output, one, format, reads }) => ({
    ...noPaths,
    ...noUserCode,
    ...computedResult(() => output, one ? undefined : format),
    reads,
    writes: false,
  }),
};

export function readsOf({ reads }: ReportTool): Reads {
  return Object.fromEntries(reads.map(({ entity, paths }) => [entity.plural, paths]));
}

function resolveReport(context: ResolveContext): ReportTool | undefined {
  const { base, spec, entities, format, timeZone, problems } = context;
  const place = base.place.at("report");
  // The query would seem wrong if an entity or an input had lost a field to an error.
  const inputs = resolveInputs(spec, base.place, problems);
  if (problems.hasBrokenNames) return undefined;
  if (entities.length === 0)
    return problems.report(
      "invalid-tool",
      place.key,
      "a server without entities has nothing to report on",
    );
  const query = bind(place, inputs, context);
  const output = query && outputFields(outputOf(query, tablesOf(entities)), place, problems);
  if (!query || !output) return undefined;
  reportUnused(inputs, place.text, problems);
  const paths = pathsReadBy(query);
  return {
    ...base,
    kind: "report",
    ...splitInputs(inputs),
    text: place.text,
    query,
    reads: entities.flatMap((entity) => {
      const read = paths.get(entity.plural);
      return read ? [{ entity, paths: read }] : [];
    }),
    output,
    timeZone,
    one: spec.one ?? false,
    format,
  };
}

function bind(
  place: Place,
  inputs: SpecFields,
  { entities, timeZone, parse, problems }: ResolveContext,
): BoundQuery | undefined {
  if (!parse) throw new Error("The parser must be loaded before a report is resolved");
  return bindReporting(place, problems, () =>
    bindQuery(parse, place.text, { schema: schemaOf(tablesOf(entities)), timeZone, inputs }),
  );
}

function outputFields(
  columns: readonly OutputColumn[],
  place: Place,
  problems: Problems,
): SpecFields | undefined {
  const names = columns.map(({ name }) => name);
  const errors = names.flatMap((name, at) => {
    if (names.indexOf(name) !== at) return [`two columns of the result are called ${code(name)}`];
    const isValid = splitPath(name).every((it) => nameError("field", it) === undefined);
    return isValid ? [] : [`column ${at + 1} of the result needs a plain name`];
  });
  for (const message of errors) problems.report("invalid-sql", place, message, "name it with `as`");
  if (errors.length > 0) return undefined;
  const placed = ({ fields, ref: _ref, computed: _computed, ...field }: Field): SpecField => ({
    ...field,
    place,
    ...(fields && { fields: mapFields(fields, placed) }),
  });
  return Object.fromEntries(
    columns.map(({ name, field, origin }) => {
      const { unit, description }: Partial<DeclaredField> = origin?.field ?? {};
      return [
        name,
        { ...placed(field), ...(unit && { unit }), ...(description && { description }) },
      ];
    }),
  );
}
