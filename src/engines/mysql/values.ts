import type { ValueSql } from "../../database/migration/values.js";
import { mysqlType } from "../../runtime/engines/mysql/ddl.js";
import { exactCollation } from "../../runtime/engines/mysql/server.js";
import {
  decimalText,
  itemsOf,
  jsonPath,
  maxWholeDigits,
} from "../../runtime/engines/mysql/values.js";

// Here a JSON value is its text. A function would take that for a string, unless it is parsed first.

const asText = (value: string) => `convert(${value} using utf8mb4) collate ${exactCollation}`;
const parsed = (json: string) => `json_extract(${json}, '$')`;
const isKind = (json: string, kind: string) => `cast(json_type(${json}) as char) = '${kind}'`;

/** MySQL's own `uuid()` is made of the time and the machine's address. */
const hex = (digits: number) => `left(sha2(concat(uuid(), rand()), 256), ${digits})`;

export const valueSql: ValueSql = {
  now: "utc_timestamp(6)",
  uuid: `concat(${hex(8)}, '-', ${hex(4)}, '-4', ${hex(3)}, '-8', ${hex(3)}, '-', ${hex(12)})`,
  bytes: (digits) => `x'${digits}'`,
  convert(value, old, next, conversion) {
    const text = old.type === "decimal" ? decimalText(value) : `cast(${value} as char)`;
    if (conversion === "wrapped")
      return `case when ${value} is not null then json_array(${old.type === "date" ? text : value}) end`;
    if (conversion === "widened") return next.type === "text" ? text : value;
    const exact = (it: string) => `cast(${it} as ${mysqlType({ type: "decimal" })})`;
    if (next.type === "number") {
      const double = `cast(${value} as double)`;
      return `case when abs(${value}) < 1e${maxWholeDigits - 1} then case when ${exact(double)} = ${value} then ${double} end end`;
    }
    const max = next.type === "integer" ? Number.MAX_SAFE_INTEGER : 2n ** 63n - 1n;
    const isNumber =
      old.type === "text"
        ? `${value} regexp '^(0|-?[1-9][0-9]{0,18})$' and ${value} not regexp '[^0-9-]'`
        : `abs(${value}) < 1e19 and mod(${value}, 1) = 0`;
    return `case when ${isNumber} then case when abs(${exact(value)}) <= ${max} then ${exact(value)} end end`;
  },
  part: (object, key) => asText(`json_extract(${object}, ${jsonPath([key])})`),
  object(original, removed, members) {
    const bare =
      removed.length > 0
        ? `json_remove(${original}, ${removed.map((it) => jsonPath([it])).join(", ")})`
        : original;
    const added = members.map(([key, json]) => `, ${jsonPath([key])}, ${parsed(json)}`).join("");
    const changed = added === "" ? bare : `json_set(${bare}${added})`;
    return `case when ${isKind(original, "OBJECT")} then ${asText(changed)} else ${original} end`;
  },
  jsonText: (json, change) =>
    `case when ${isKind(json, "STRING")} then ${asText(`json_quote(${change(`(${asText(`json_unquote(${json})`)})`)})`)} end`,
  eachItem(list, alias, change) {
    const item = `coalesce(${change(`(${asText(`${alias}.value`)})`)}, 'null')`;
    const items = `select concat('[', coalesce(group_concat(${item} order by ${alias}.place), ''), ']') from ${itemsOf(list, alias, "json")}`;
    return `case when ${isKind(list, "ARRAY")} then (${items}) else ${list} end`;
  },
  orElse: (value, json) => `coalesce(nullif(${value}, 'null'), ${json})`,
};
