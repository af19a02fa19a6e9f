import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { countJsonTokens, countTextTokens } from "../../src/cost/tokens.js";
import { isObject } from "../../src/runtime/values/json.js";
import { shownTools, stop } from "../support/clients.js";
import { printTable, whole } from "../support/figures.js";
import { inPostgres, urlOf } from "../support/postgres.js";
import { ask, importedServer, rowsIn, type Server, toolbox } from "../support/servers.js";
import { chinookFile, forSqlite, questions } from "./chinook.js";

const parts = ["Tool list", "Schema", "Arguments", "Result"] as const;

/** The tokens of one question, in a new conversation, in the order of `parts`. */
type Cost = readonly number[];

export interface Comparison {
  readonly ours: Cost;
  readonly theirs: Cost;
  /** With every tool but `execute_sql` taken out of Toolbox's list. */
  readonly trimmed: Cost;
}

/** Each gives only the names of the tables and their columns. */
const catalogQueries = {
  sqlite:
    "select group_concat(t, '; ') s from (select m.name || ': ' || group_concat(c.name, ' ') t from sqlite_master m, pragma_table_info(m.name) c where m.type = 'table' group by m.name)",
  postgres:
    "select string_agg(t, '; ') s from (select table_name || ': ' || string_agg(column_name, ' ') t from information_schema.columns where table_schema = 'public' group by table_name) x",
};

const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);

async function callCost(server: Server, name: string, input: object) {
  const text = await ask(server, name, input);
  return { text, tokens: [countJsonTokens({ name, arguments: input }), countTextTokens(text)] };
}

/** Returns a function that asks both servers, and gives their costs and rows. */
async function comparing(ours: Server, theirs: Server, catalogQuery: string) {
  const [ourTools, theirTools] = [await shownTools(ours.send), await shownTools(theirs.send)];
  if (ourTools.length > 1) throw new Error("The schema is not all in the query tool's definition");
  const ways = [
    await callCost(theirs, "list_tables", {}),
    await callCost(theirs, "execute_sql", { sql: catalogQuery }),
  ];
  const schema = Math.min(...ways.map(({ tokens }) => sum(tokens)));
  const needed = theirTools.filter(({ name }) => name === "execute_sql");
  return async (ourSql: string, theirSql: string) => {
    const our = await callCost(ours, "query", { sql: ourSql });
    const their = await callCost(theirs, "execute_sql", { sql: theirSql });
    const objects = their.text.split("\n").flatMap((it): unknown => JSON.parse(it || "[]"));
    return {
      ourRows: rowsIn(our.text),
      theirRows: objects.filter(isObject).map((it) => Object.values(it)),
      ours: [countJsonTokens(ourTools), 0, ...our.tokens],
      theirs: [countJsonTokens(theirTools), schema, ...their.tokens],
      trimmed: [countJsonTokens(needed), schema, ...their.tokens],
    };
  };
}

export async function chinookCosts(data: string): Promise<Comparison[]> {
  const file = chinookFile(data);
  const ours = await importedServer(file)();
  const theirs = await toolbox("sqlite", { SQLITE_DATABASE: file });
  const compare = await comparing(ours, theirs, catalogQueries.sqlite);
  // A decimal is a string in our results.
  const plain = (rows: unknown[][]) =>
    rows.map((row) => row.map((it) => (/^[\d.]+$/.test(String(it)) ? Number(it) : it)));
  const costs: Comparison[] = [];
  for (const { text, sql } of questions) {
    const { ourRows, theirRows, ...cost } = await compare(sql, forSqlite(sql));
    deepStrictEqual({ text, rows: plain(ourRows) }, { text, rows: plain(theirRows) });
    costs.push(cost);
  }
  for (const { child } of [ours, theirs]) await stop(child);
  return costs;
}

const statementsSchema = z.array(z.object({ database: z.string(), sql: z.string() }));

/** Leaves out the statements that mcpgen refuses, and those with more rows than it returns. */
export async function sqlEvalCosts(data: string, cluster: string): Promise<Comparison[]> {
  const read = (name: string) => readFileSync(join(data, "sql-eval", name), "utf8");
  const statements = statementsSchema.parse(JSON.parse(read("questions.json")));
  const costs: Comparison[] = [];
  for (const name of new Set(statements.map((it) => it.database))) {
    await inPostgres(urlOf(cluster, "postgres"), `create database ${name}`);
    await inPostgres(urlOf(cluster, name), read(`${name}.sql`));
    const ours = await importedServer(urlOf(cluster, name), "--tools", "query")();
    const theirs = await toolbox("postgres", {
      POSTGRES_DATABASE: name,
      POSTGRES_USER: "postgres",
      POSTGRES_PASSWORD: "unused",
      POSTGRES_QUERY_PARAMS: JSON.stringify({ host: cluster }),
    });
    const compare = await comparing(ours, theirs, catalogQueries.postgres);
    for (const { sql } of statements.filter((it) => it.database === name)) {
      const outcome = await compare(sql, sql).catch((error: unknown) => {
        if (!String(error).includes("invalid_input: sql: ")) throw error;
      });
      if (outcome && outcome.ourRows.length === outcome.theirRows.length) costs.push(outcome);
    }
    for (const { child } of [ours, theirs]) await stop(child);
  }
  return costs;
}

/** Prints the mean of each part, and returns the ratio of the mean totals. */
export function printCosts(title: string, costs: readonly Comparison[]): number {
  const total = (side: keyof Comparison) => sum(costs.map((it) => sum(it[side])));
  const row = (label: string, side: keyof Comparison) => {
    const ratios = costs.map((it) => sum(it.ours) / sum(it[side]));
    const range = [Math.min(...ratios), Math.max(...ratios)].map((it) => it.toFixed(2)).join("–");
    return [
      label,
      ...parts.map((_, at) => whole(sum(costs.map((it) => it[side][at] ?? 0)) / costs.length)),
      whole(total(side) / costs.length),
      side === "ours" ? "" : `${(total("ours") / total(side)).toFixed(2)} (${range})`,
    ];
  };
  printTable([
    [`${title}, ${costs.length} questions`, ...parts, "Total", "mcpgen ÷ it"],
    row("mcpgen", "ours"),
    row("Toolbox", "theirs"),
    row("Toolbox, only `execute_sql`", "trimmed"),
  ]);
  return total("ours") / total("theirs");
}
