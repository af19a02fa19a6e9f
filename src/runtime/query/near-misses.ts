import { sql } from "kysely";
import { maxNameLength, nearest } from "../text/nearest.js";
import { quote } from "../text/wording.js";
import type { AnyCondition } from "../values/condition.js";
import { isText } from "../values/field.js";
import { parseExactJson } from "../values/json.js";
import { argumentName, nounOf } from "../values/table.js";
import type { Database, Sql } from "./database.js";
import type { Expressions } from "./expressions.js";

const maxRowsRead = 100_000;
const maxSuggestions = 3;
/** With this few stored values, naming them all helps even when none is near. */
const maxListedValues = 8;

/** Says which text filters match no record at all, and what is stored instead. */
export async function nearMisses(
  database: Database,
  source: Expressions,
  where: readonly AnyCondition[],
  filters: readonly AnyCondition[],
): Promise<string> {
  const sentences: string[] = [];
  for (const filter of filters) {
    const [path, operator, value] = filter;
    const field = source.field(path);
    const exact = operator === "eq" || operator === "in" || (operator === "contains" && field.list);
    const requested = [value].flat().filter((item) => typeof item === "string");
    if (!exact || !isText(field) || requested.length === 0) continue;

    const paths = [...where, filter].map(([it]) => it);
    const hits = await database.query(
      sql`select 1 ${source.rows(paths, source.conditions([...where, filter]))} limit 1`,
    );
    if (hits.length > 0) continue;

    const advice = adviceFor(requested, await storedValues(database, source, path, where));
    const miss = `No ${nounOf(source.table)} has ${argumentName(source.table, path)} ${quote(value)}.`;
    sentences.push(miss + advice);
  }
  return sentences.join(" ");
}

function adviceFor(requested: string[], stored: string[]): string {
  const near = requested
    .slice(0, maxSuggestions)
    .flatMap((text) => nearest(text, stored, maxSuggestions));
  const list = (values: string[]) =>
    [...new Set(values)].map((it) => JSON.stringify(it)).join(", ");
  if (near.length > 0) return ` Nearest: ${list(near)}.`;
  return stored.length > 0 && stored.length <= maxListedValues
    ? ` Stored values include ${list(stored)}.`
    : "";
}

/** Selects a path's values in the records that meet the conditions, or in their children. */
function valuesAt(
  source: Expressions,
  path: string,
  where: readonly AnyCondition[],
  rows = (paths: readonly string[], tests: readonly Sql[]) => source.rows(paths, tests),
): Sql {
  const matching = rows([path, ...where.map(([it]) => it)], source.conditions(where));
  const { toMany } = source.parse(path);
  if (toMany?.rest === undefined)
    return sql`select ${source.dialect.asText(source.stored(path))} as stored_value ${matching}`;
  const children = source.childrenOf(toMany.relation);
  const inChild = where.flatMap(([it, ...test]): AnyCondition[] => {
    const { path: relation, rest } = source.parse(it).toMany ?? {};
    return relation === toMany.path && rest !== undefined ? [[rest, ...test]] : [];
  });
  const hasParent = sql`${children.parent} in (select ${source.parentKey(toMany)} ${matching})`;
  return valuesAt(children.table, toMany.rest, inChild, (paths, tests) =>
    children.rows(paths, [...tests, hasParent], children.source()),
  );
}

async function storedValues(
  database: Database,
  source: Expressions,
  path: string,
  where: readonly AnyCondition[],
): Promise<string[]> {
  const { list } = source.field(path);
  const found = await database.query(sql`
    select distinct stored_value from (
      ${valuesAt(source, path, where)} limit ${maxRowsRead}
    ) as sample where length(stored_value) <= ${list ? maxNameLength * 5 : maxNameLength}`);
  const values = found.flatMap(([stored]) =>
    list ? parseExactJson(String(stored)) : String(stored),
  );
  return [...new Set(values)].filter((value) => typeof value === "string").sort();
}
