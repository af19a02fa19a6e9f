import { isPredictable } from "../emit/contract/evaluation.js";
import { FamilyView } from "../emit/contract/family-view.js";
import { Family } from "../emit/contract/family.js";
import { sampleValues } from "../emit/contract/sample-values.js";
import { Samples } from "../emit/contract/samples.js";
import type { Entity, Server, SpecFields } from "../model/model.js";
import { isDerived } from "../model/paths.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { EntityTool, StandaloneTool, Tool } from "../model/tools/tool.js";
import { pathsShownBy } from "../model/tools/usage.js";
import type { Format } from "../runtime/tools/child-list.js";
import { fitList } from "../runtime/tools/list.js";
import { pageOf } from "../runtime/tools/page.js";
import { fitRecord, recordOf } from "../runtime/tools/record.js";
import { foundRecords } from "../runtime/tools/records.js";
import { mapFields } from "../runtime/values/field.js";
import type { Values } from "../runtime/values/json.js";

/** The length that is assumed for a list whose length the spec does not set. */
const assumedRows = 20;

/** In practice, `limits.resultChars` truncates any page with more rows than this. */
const maxRows = 10_000;

export function pagePresenter(
  { entity, returns }: EntityTool,
  format: Format,
): ReturnType<typeof pageOf> {
  return pageOf(entity.table, { format, ...(returns && { returns }) });
}

function repeated(records: readonly Values[], count: number): Values[] {
  return Array.from(
    { length: Math.min(count, maxRows) },
    (_, at) => records[at % records.length] ?? {},
  );
}

/** Returns the full entity, since a tool in a role's view has only that role's part of it. */
export function entityOf({ entity }: EntityTool, { entities }: Server): Entity {
  return entities.find(({ name }) => name === entity.name) ?? entity;
}

/** Returns sample records, including the values that `paths` reach through references and relations. */
function recordsOf(tool: EntityTool, server: Server, paths: readonly string[]): Values[] {
  const entity = entityOf(tool, server);
  const { table } = entity;
  if (paths.some((path) => isDerived(table, path))) {
    const view = new FamilyView(new Family(server));
    const known = paths.filter((path) => isPredictable(table, path));
    return view.records(table).map((record) => view.read(table, record, known));
  }
  const samples = new Samples(server, entity);
  return samples.all.map(({ values }) => ({
    ...values,
    ...Object.fromEntries(paths.map((path) => [path, samples.valueAt(values, path)])),
  }));
}

function outputsOf(fields: SpecFields): Values[] {
  const choices = mapFields(fields, sampleValues);
  return [0, 1, 2, 3].map((at) => mapFields(choices, (values) => values[at % values.length]));
}

function declaredOutput(tool: StandaloneTool, { limits }: Server): Values | undefined {
  const { output: fields } = tool;
  if (!fields) return undefined;
  const { listFormat } = traitsOf(tool);
  const records = repeated(outputsOf(fields), assumedRows);
  return listFormat === undefined
    ? fitRecord(fields, records[0] ?? {}, limits.resultChars)
    : fitList({ fields, records, trailer: () => ({}) }, listFormat, limits.resultChars);
}

/** Returns a function that gives a get's result for one record. */
export function recordPresenter(
  { entity: { table }, returns, format, many }: EntityTool,
  { limits }: Server,
): (record: Values) => Values {
  const [one, list] = [
    recordOf(table, returns, format),
    foundRecords(table, { format, ...(returns && { returns }) }),
  ];
  return (record) =>
    many
      ? list.present({ records: [record], notes: [] }, limits.resultChars)
      : one.present(record, limits.resultChars);
}

function oneRecord(tool: EntityTool, server: Server): Values {
  const [record = {}] = recordsOf(tool, server, pathsShownBy(tool));
  return recordPresenter(tool, server)(record);
}

function firstPage(tool: EntityTool, server: Server, format: Format): Values {
  const columns = pathsShownBy(tool);
  const items = repeated(recordsOf(tool, server, columns), traitsOf(tool).pageSize ?? assumedRows);
  const page = { items, columns, total: items.length, cursorAfter: () => "" };
  return pagePresenter(tool, format).present(page, server.limits.resultChars);
}

function overallCount({ limits }: Server, format: Format): Values {
  return fitList(
    {
      fields: { count: { type: "integer" } },
      records: [{ count: assumedRows }],
      trailer: () => ({ total: 1 }),
    },
    format,
    limits.resultChars,
  );
}

/**
 * Builds a result from the contract tests' sample values. Returns undefined if its shape is not
 * declared.
 */
export function sampledResult(tool: Tool, server: Server): Values | undefined {
  if (!tool.entity) return declaredOutput(tool, server);
  const { writes, listFormat, showsRecords } = traitsOf(tool);
  if (writes) return undefined;
  if (listFormat === undefined || tool.many) return oneRecord(tool, server);
  return showsRecords ? firstPage(tool, server, listFormat) : overallCount(server, listFormat);
}
