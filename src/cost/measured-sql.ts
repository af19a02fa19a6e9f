import { embeddedEngine } from "../engines/index.js";
import { explorerOf } from "../model/tools/explore.js";
import { readsOf } from "../model/tools/report.js";
import { tablesOf } from "../model/tools/tables.js";
import {
  type DescribeTool,
  type ExploreTool,
  fieldsOf,
  inputsOf,
  type ReportTool,
  type SqlTool,
  type StandaloneTool,
} from "../model/tools/tool.js";
import { ToolError } from "../runtime/common/errors.js";
import { selectedRows, tableLines } from "../runtime/explore/outputs.js";
import { Expressions } from "../runtime/query/expressions.js";
import { BoundReport } from "../runtime/select/report.js";
import { createStatements, type Rows } from "../runtime/store/raw-sql.js";
import type { Reader } from "../runtime/store/selections.js";
import { allRows, oneRow } from "../runtime/tools/rows.js";
import { Checker } from "../runtime/values/check.js";
import { type Fields, mapFields } from "../runtime/values/field.js";
import type { Values } from "../runtime/values/json.js";
import { hasRecords, type MeasureContext, type Measurement } from "./measurement.js";

// Each tool runs with the input of its first successful example, or with no input.

interface ExampleCall {
  readonly input: Values;
  /** The checked arguments, and the `example` of each input from a claim. */
  readonly values: Values;
}

function exampleCall(tool: StandaloneTool): ExampleCall | undefined {
  const input = tool.examples.find((it) => "expect" in it)?.input ?? {};
  const claims = mapFields(fieldsOf(tool.claimed), ({ example }) => example);
  const checker = new Checker("arguments");
  const values = checker.object(fieldsOf(inputsOf(tool)), { ...input, ...claims });
  return checker.problems.length === 0 ? { input, values } : undefined;
}

function readerOf({ server, database, rules }: MeasureContext): Reader {
  return {
    database,
    restricted: (table) => Expressions.of(table, database.dialect, rules),
    call: { signal: AbortSignal.timeout(server.limits.timeoutMs) },
  };
}

function presented(
  { one, format }: SqlTool | ReportTool,
  output: Fields,
  rows: Rows,
  { input }: ExampleCall,
  { server }: MeasureContext,
): Measurement | undefined {
  if (rows.rows.length === 0 || (one && rows.rows.length > 1)) return undefined;
  const presenter = one ? oneRow(output) : allRows(output, format);
  return { input, result: presenter.present(rows, server.limits.resultChars) };
}

/** The contract tests report an example that fails. Here its tool only goes without a measurement. */
function ignoreRefusal(error: unknown): undefined {
  if (error instanceof ToolError) return undefined;
  throw error;
}

export async function sqlResult(
  tool: SqlTool,
  context: MeasureContext,
): Promise<Measurement | undefined> {
  const { server, database } = context;
  const { name, output, statements } = tool;
  const [sql, call] = [statements[embeddedEngine.name], exampleCall(tool)];
  if (!output || sql === undefined || !call) return undefined;
  const named = server.entities.filter(({ table }) =>
    sql.toLowerCase().includes(table.name.toLowerCase()),
  );
  if (!named.every(hasRecords)) return undefined;
  const statement = { name, sql, input: fieldsOf(inputsOf(tool)), output };
  // The statement may need tables that the spec leaves out. Samples are used instead, and labelled
  // as such.
  const rows = await createStatements(database, readerOf(context).call)
    .query(statement, call.values)
    .catch(() => undefined);
  return rows && presented(tool, output, rows, call, context);
}

export async function reportResult(
  tool: ReportTool,
  context: MeasureContext,
): Promise<Measurement | undefined> {
  const [entities, call] = [tool.reads.map(({ entity }) => entity), exampleCall(tool)];
  if (!call || !entities.every(hasRecords)) return undefined;
  const report = new BoundReport({
    tables: tablesOf(entities),
    reads: readsOf(tool),
    input: fieldsOf(inputsOf(tool)),
    timeZone: tool.timeZone,
    compiled: JSON.stringify(tool.query),
  });
  const rows = await report.run(readerOf(context), call.values).catch(ignoreRefusal);
  return rows && presented(tool, tool.output, rows, call, context);
}

export async function exampleAnswer(
  tool: ExploreTool,
  context: MeasureContext,
): Promise<Measurement | undefined> {
  const { entities: all, limits } = context.server;
  const call = exampleCall(tool);
  // A role's view lacks the fields that its rules may read.
  const entities = all.filter(({ name }) => tool.entities.some((it) => it.name === name));
  const selected =
    call &&
    (await explorerOf({ ...tool, entities })
      .run(readerOf(context), call.values)
      .catch(ignoreRefusal));
  return (
    selected && { input: call.input, result: selectedRows().present(selected, limits.resultChars) }
  );
}

export async function firstTable(
  { explore }: DescribeTool,
  { server }: MeasureContext,
): Promise<Measurement> {
  const tables = explore.entities.slice(0, 1).map(({ plural }) => plural);
  const lines = explorerOf(explore).describe(tables, undefined);
  return { input: { tables }, result: tableLines().present(lines, server.limits.resultChars) };
}
