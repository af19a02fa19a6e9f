import { sql } from "kysely";
import {
  spell,
  spellAggregate,
  typeNames,
} from "../../../src/runtime/engines/postgres/queries/templates.js";
import { compile } from "../../../src/runtime/engines/postgres/session.js";
import { readers } from "../../../src/runtime/sql/types.js";

/** Stands for a result where there was an error of the data. */
export const failed = Symbol("failed");

/** The rows before the current one in a sliding frame. */
export const preceding = 2;

export const typeAt = ({ parameters }, at) => parameters[at] ?? parameters.at(-1);

const isWhole = (type) => type === "integer" || type === "bigint";

function asText(type, value) {
  if (type === "timestamp") return `to_json(${value}) #>> '{}'`;
  if (type !== "timestamptz") return `${value}::text`;
  return `replace(to_char(${value} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"BC'), 'AD', '')`;
}

/** PostgreSQL has longer numerals and more years than the language. */
function isBeyond(type, text) {
  if (type === "numeric") return text.replace(/\D/g, "").length > 1000;
  return /^(date|timestamp)/.test(type) && !/^\d{4}-[^B]*$/.test(text);
}

function fromText(type, text) {
  if (text === null) return null;
  if (isBeyond(type, text)) return failed;
  return type === "boolean" ? text === "true" : readers[type](text);
}

const toText = (_, value) =>
  Object.is(value, -0) ? "-0" : ["bigint", "number"].includes(typeof value) ? String(value) : value;

/** `body` sets `answer` from `it`. One round trip runs it on all cases, and one's error spares the others. */
async function runAll(client, entry, body, cases) {
  const [, { rows }] = await client.query(`
    create or replace function pg_temp.answers(cases jsonb) returns setof text[] language plpgsql as $body$
    declare it jsonb; answer text[];
    begin
      for it in select jsonb_array_elements(cases) loop
        begin
          ${body}
          return next answer;
        exception when data_exception or program_limit_exceeded or feature_not_supported then
          return next null;
        end;
      end loop;
    end $body$;
    select pg_temp.answers(${client.escapeLiteral(JSON.stringify(cases, toText))})`);
  const allowed = isWhole(entry.returns) ? ["int4", "int8"] : [typeNames[entry.returns]];
  return rows.map(({ answers }) => {
    if (!answers) return failed;
    const [type, ...texts] = answers;
    if (!allowed.includes(client.typeNames[type]))
      throw new Error(`It gives ${client.typeNames[type]}`);
    return texts.map((text) => fromText(entry.returns, text));
  });
}

export async function prepare(client) {
  await client.query("set datestyle = ISO; set intervalstyle = postgres; set jit = off");
  const { rows } = await client.query("select oid, typname from pg_type where oid < 10000");
  client.version = parseInt((await client.query("show server_version")).rows[0].server_version);
  client.typeNames = Object.fromEntries(rows.map((it) => [it.oid, it.typname]));
}

/** What PostgreSQL makes of each `{ values, timeZone }`. Whole numbers that fit arrive as `int4`. */
export async function scalarAnswers(client, entry, cases) {
  const select = (wholeType) => {
    const args = cases[0].values.map((_, at) => {
      const type = typeAt(entry, at);
      return sql.raw(`(it->'values'->>${at})::${isWhole(type) ? wholeType : typeNames[type]}`);
    });
    return `select array[pg_typeof(v)::oid::text, ${asText(entry.returns, "v")}] into answer
      from (select ${compile(spell(entry, args)).sql} as v offset 0) as called;`;
  };
  const body = `perform set_config('timezone', it->>'timeZone', true);
    if it->'isNarrow' then ${select("int4")} else ${select("int8")} end if;`;
  const fits = (value) => typeof value !== "bigint" || BigInt.asIntN(32, value) === value;
  const sent = cases.map((it, at) => ({ ...it, isNarrow: at % 2 === 0 && it.values.every(fits) }));
  return (await runAll(client, entry, body, sent)).map((it) => (it === failed ? it : it[0]));
}

/** For each list of rows, the result of the group, or those of a frame that slides over it. */
export function aggregateAnswers(client, entry, groups, isSliding) {
  const args = entry.parameters.map((type, at) =>
    sql.raw(`(${entry.isOrderedSet && at > 0 ? "it->0" : "item"}->>${at})::${typeNames[type]}`),
  );
  const clauses = isSliding
    ? { after: sql.raw(`over (order by place rows ${preceding} preceding)`) }
    : { orderBy: entry.isOrderSensitive ? sql`place` : undefined };
  const body = `
    select min(pg_typeof(v)::oid::text) || array_agg(${asText(entry.returns, "v")}) into answer from (
      select ${compile(spellAggregate(entry, args, clauses)).sql} as v
      from jsonb_array_elements(it) with ordinality as items (item, place)
    ) as called;`;
  return runAll(client, entry, body, groups);
}
