import { embeddedEngine } from "../engines/index.js";
import type { Server } from "../model/model.js";
import {
  type AggregateTool,
  type ByKind,
  dispatch,
  type EntityTool,
  type FilteredTool,
  type GetTool,
  type SearchTool,
  type Tool,
} from "../model/tools/tool.js";
import { pathsShownBy } from "../model/tools/usage.js";
import type { Identity } from "../runtime/access/identity.js";
import { createRulesResolver } from "../runtime/access/rules.js";
import { aggregate } from "../runtime/query/aggregate.js";
import { enableExpressions, hasExpressions } from "../runtime/query/computed.js";
import type { Database } from "../runtime/query/database.js";
import { Expressions, type Restricted } from "../runtime/query/expressions.js";
import { search } from "../runtime/query/search.js";
import { createTables } from "../runtime/schema/inserts.js";
import { recordsIn } from "../runtime/tools/child-list.js";
import { groupsOf } from "../runtime/tools/page.js";
import { jsonLength } from "../runtime/tools/truncate.js";
import type { AnyCondition } from "../runtime/values/condition.js";
import { dependenciesOf } from "../runtime/values/dependencies.js";
import { isValues, type Json, type Values } from "../runtime/values/json.js";
import { parsePath } from "../runtime/values/path-parser.js";
import { valueAt } from "../runtime/values/paths.js";
import type { Table } from "../runtime/values/table.js";
import { exampleAnswer, firstTable, reportResult, sqlResult } from "./measured-sql.js";
import { hasRecords, type MeasureContext, type Measurement } from "./measurement.js";
import { entityOf, pagePresenter, recordPresenter } from "./sampled.js";

/** The maximum number of records that are read to choose a call's arguments. */
const maxRecordsScanned = 1000;

type Measurer<T> = (tool: T, context: MeasureContext) => Promise<Measurement | undefined>;

/** Skips a tool that writes, or whose result does not come from the data files. */
const notMeasured = async () => undefined;

const measurers: ByKind<[MeasureContext], Promise<Measurement | undefined>> = {
  get: whenHasData(largestRecord),
  search: whenHasData(firstPage),
  create: notMeasured,
  update: notMeasured,
  upsert: notMeasured,
  delete: notMeasured,
  restore: notMeasured,
  aggregate: whenHasData(overallTotals),
  explore: exampleAnswer,
  describe: firstTable,
  report: reportResult,
  sql: sqlResult,
  http: notMeasured,
  custom: notMeasured,
};

/** Loads the spec's data files into memory, and returns the result of each read tool on them. */
export async function measuredResults(
  server: Server,
  tools: readonly Tool[],
  caller?: Identity,
): Promise<Map<Tool, Measurement>> {
  const tables = server.entities.map(({ table, data }) => ({
    ...table,
    data: data && { path: data.file, reader: data.reader, load: () => data.read.records },
  }));
  const rules =
    caller && tables.some(({ access }) => access) ? createRulesResolver(tables)(caller) : undefined;
  // This database does not enforce references, because an entity may have data while one that it
  // refers to has none.
  const database = await embeddedEngine.openInMemory();
  try {
    await database.transaction((it) =>
      createTables(it, embeddedEngine.migrations.ddl, tables, true),
    );
    if (tables.some(hasExpressions)) await enableExpressions(database, server.timeZone);
    const results = new Map<Tool, Measurement>();
    for (const tool of tools) {
      const measured = await dispatch(measurers, tool, { server, database, rules });
      if (measured) results.set(tool, measured);
    }
    return results;
  } finally {
    await database.close();
  }
}

/** Whether the entity has records, along with every entity that the result's paths lead into. */
function hasData(tool: EntityTool, { entities }: Server): boolean {
  const tables = pathsShownBy(tool)
    .flatMap((path) => dependenciesOf(tool.entity.table, path))
    .map(({ table }) => table.name);
  return entities
    .filter(({ table }) => [tool.entity.table.name, ...tables].includes(table.name))
    .every(hasRecords);
}

function whenHasData<T extends EntityTool>(measure: Measurer<T>): Measurer<T> {
  return async (tool, context) =>
    hasData(tool, context.server) ? measure(tool, context) : undefined;
}

function expressionsOf(tool: EntityTool, { server, database, rules }: MeasureContext): Restricted {
  return Expressions.of(entityOf(tool, server).table, database.dialect, rules);
}

function conditionsOf({ where, filters }: FilteredTool, input: Values) {
  return {
    where,
    filters: filters.map(({ path, operator, name }): AnyCondition => [path, operator, input[name]]),
  };
}

async function overallTotals(tool: AggregateTool, context: MeasureContext): Promise<Measurement> {
  const { server, database } = context;
  const expressions = expressionsOf(tool, context);
  const input = await mostCommonInput(tool, database, expressions);
  const groups = await aggregate(database, expressions, conditionsOf(tool, input), server.timeZone);
  return { input, result: groupsOf(tool.format).present(groups, server.limits.resultChars) };
}

async function firstPage(
  tool: SearchTool,
  context: MeasureContext,
): Promise<Measurement | undefined> {
  const { server, database, rules } = context;
  const expressions = expressionsOf(tool, context);
  const input = await mostCommonInput(tool, database, expressions);
  const [sort] = tool.sorts;
  const page = await search(database, expressions, {
    ...conditionsOf(tool, input),
    ...(sort !== undefined && { sort }),
    select: tool.columns,
    limit: tool.pageSize,
  });
  // An empty page is the true result for a role without records, whereas samples would show it
  // some.
  return page.items.length > 0 || (rules && tool.filters.every(({ field }) => field.optional))
    ? { input, result: pagePresenter(tool, tool.format).present(page, server.limits.resultChars) }
    : undefined;
}

async function largestRecord(
  tool: GetTool,
  context: MeasureContext,
): Promise<Measurement | undefined> {
  const { key, where } = tool;
  const { server, database } = context;
  const expressions = expressionsOf(tool, context);
  const select = [...key.map(({ path }) => path), ...pathsShownBy(tool)];
  const { items } = await search(database, expressions, {
    where,
    select,
    limit: maxRecordsScanned,
  });
  const present = recordPresenter(tool, server);
  const all = items.map((record) => {
    const result = present(record);
    const input = Object.fromEntries(key.map(({ name, path }) => [name, valueAt(record, path)]));
    return { input: tool.many ? { items: [input] } : input, result, size: jsonLength(result) };
  });
  return all.sort((a, b) => b.size - a.size)[0];
}

/** Returns the most common combination of values for the required equality filters. */
async function mostCommonInput(
  tool: FilteredTool,
  database: Database,
  expressions: Restricted,
): Promise<Values> {
  const required = tool.filters.filter(
    ({ field, operator }) => !field.optional && operator === "eq",
  );
  if (required.length === 0) return {};
  const select = required.map(({ path }) => path);
  const { items } = await search(database, expressions, {
    where: tool.where,
    select,
    limit: maxRecordsScanned,
  });
  const counts = new Map<string, { input: Values; count: number }>();
  for (const record of items) {
    const entries = required.map(
      ({ name, path }) => [name, firstValueAt(expressions.table, record, path)] as const,
    );
    if (entries.some(([, value]) => value === undefined)) continue;
    const identity = JSON.stringify(entries);
    const count = (counts.get(identity)?.count ?? 0) + 1;
    counts.set(identity, { input: Object.fromEntries(entries), count });
  }
  return [...counts.values()].sort((a, b) => b.count - a.count)[0]?.input ?? {};
}

/** Returns a path's value, or that of the first item of a list or the first child. */
function firstValueAt(table: Table, record: Values, path: string): Json | undefined {
  const { toMany } = parsePath(table, path);
  if (toMany?.rest === undefined) return [valueAt(record, path)].flat()[0];
  const children = record[toMany.path];
  const [child] = isValues(children) ? recordsIn(children) : [];
  return child && firstValueAt(toMany.target, child, toMany.rest);
}
