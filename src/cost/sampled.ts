import { Samples } from "../emit/contract/samples.js";
import { sampleValues } from "../emit/contract/values.js";
import type { Entity, Server, SpecFields } from "../model/model.js";
import { type ByKind, dispatch, isList, type Tool } from "../model/tools/tool.js";
import type { AuthoredTool, EntityTool, SearchTool } from "../model/tools/tool.js";
import { fittedList } from "../runtime/tools/list.js";
import { pageOf } from "../runtime/tools/page.js";
import { fittedRecord, recordOf } from "../runtime/tools/record.js";
import { mapFields } from "../runtime/values/field.js";
import type { Values } from "../runtime/values/json.js";

/** The length that is assumed for a list whose length the spec does not set. */
const usualRows = 20;

/** A page of more rows than this is cut by `limits.resultChars` in all but name. */
const maxRows = 10_000;

export function pageSize(tool: SearchTool): number {
  return Number(tool.arguments.find(({ name }) => name === "limit")?.field.default ?? usualRows);
}

export function pagePresenter({ entity, format, returns }: SearchTool): ReturnType<typeof pageOf> {
  return pageOf(entity.table, { format, ...(returns && { returns }) });
}

function repeated(records: readonly Values[], count: number): Values[] {
  return Array.from(
    { length: Math.min(count, maxRows) },
    (_, at) => records[at % records.length] ?? {},
  );
}

/** The whole entity, where the tool is a role's and has only that role's part of it. */
export function entityOf({ entity }: EntityTool, { entities }: Server): Entity {
  return entities.find(({ name }) => name === entity.name) ?? entity;
}

/** With the values across references that `paths` name. */
function recordsOf(tool: EntityTool, server: Server, paths: readonly string[]): Values[] {
  const samples = new Samples(server, entityOf(tool, server));
  return samples.all.map(({ values }) => ({
    ...values,
    ...Object.fromEntries(paths.map((path) => [path, samples.valueAt(values, path)])),
  }));
}

function outputsOf(fields: SpecFields): Values[] {
  const choices = mapFields(fields, sampleValues);
  return [0, 1, 2, 3].map((at) => mapFields(choices, (values) => values[at % values.length]));
}

function authored(tool: AuthoredTool, { limits }: Server): Values | undefined {
  const { output: fields } = tool;
  if (!fields) return undefined;
  const records = repeated(outputsOf(fields), usualRows);
  return "format" in tool && isList(tool)
    ? fittedList({ fields, records, trailer: () => ({}) }, tool.format, limits.resultChars)
    : fittedRecord(fields, records[0] ?? {}, limits.resultChars);
}

const writes = () => undefined;

const samplers: ByKind<[Server], Values | undefined> = {
  get(tool, server) {
    const [record = {}] = recordsOf(tool, server, tool.returns ?? []);
    return recordOf(tool.entity.table, tool.returns).present(record, server.limits.resultChars);
  },
  search(tool, server) {
    const { columns } = tool;
    const items = repeated(recordsOf(tool, server, columns), pageSize(tool));
    const page = { items, columns, total: items.length, cursorAfter: () => "" };
    return pagePresenter(tool).present(page, server.limits.resultChars);
  },
  aggregate: ({ format }, { limits }) =>
    fittedList(
      {
        fields: { count: { type: "integer" } },
        records: [{ count: usualRows }],
        trailer: () => ({ total: 1 }),
      },
      format,
      limits.resultChars,
    ),
  create: writes,
  update: writes,
  delete: writes,
  sql: authored,
  http: authored,
  custom: authored,
};

/** A result made of the contract tests' sample values. Nothing where its shape is not declared. */
export function sampledResult(tool: Tool, server: Server): Values | undefined {
  return dispatch(samplers, tool, server);
}
