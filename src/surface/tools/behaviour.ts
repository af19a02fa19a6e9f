import { traitsOf } from "../../model/tools/kinds.js";
import type { EntityTool } from "../../model/tools/tool.js";
import {
  assignmentsOf,
  pathsQueriedBy,
  pathsReadBy,
  pathsShownBy,
} from "../../model/tools/usage.js";
import type { AnyCondition } from "../../runtime/values/condition.js";
import { dependenciesOf } from "../../runtime/values/dependencies.js";
import { memberOf } from "../../runtime/values/path-parser.js";
import { defaultChildLimit, type Relation, type Table } from "../../runtime/values/table.js";
import { type Behaviour, assignmentSourceText } from "../wording.js";

export function entityBehaviour(tool: EntityTool): Behaviour {
  const { clearedFields, searchPaths, filters } = traitsOf(tool);
  const assignments = [
    ...assignmentsOf(tool).map(
      ([path, it]) =>
        `${path} = ${"value" in it ? JSON.stringify(it.value) : assignmentSourceText(it)}`,
    ),
    ...clearedFields.map((name) => `${name} = null`),
  ];
  return [
    ["table", tool.entity.table.name],
    ["where", whereText(tool.where)],
    ["set", assignments.sort().join(", ")],
    ["query", [...searchPaths].sort().join(", ")],
    ...filters.map(
      ({ name, path, operator }) => [`argument ${name}`, `${path} ${operator}`] as const,
    ),
    ...definitionsBehind(tool.entity.table, [
      ...pathsShownBy(tool),
      ...pathsQueriedBy(tool),
      ...pathsReadBy(tool),
    ]),
  ];
}

/** Returns how the computed fields and the relations that these paths read are defined. */
export function definitionsBehind(start: Table, paths: readonly string[]): [string, string][] {
  const entries = paths
    .flatMap((path) => dependenciesOf(start, path))
    .flatMap(({ table, name }): [string, string][] => {
      const { computed, scale } = memberOf(table.computed, name) ?? {};
      const relation = memberOf(table.relations, name);
      const rounded = scale === undefined ? "" : `, to ${scale} places`;
      const text = relation
        ? relationText(relation)
        : computed && computed.text.replace(/\s+/g, " ") + rounded;
      return text === undefined ? [] : [[`${table.entity}.${name}`, text]];
    });
  return [...new Map(entries)];
}

function relationText({
  table,
  by,
  link,
  where,
  sort,
  limit = defaultChildLimit,
}: Relation): string {
  return [
    `${(link?.table ?? table)().entity}.${by}`,
    link && `through ${link.to}`,
    where && `where ${whereText(where)}`,
    sort !== undefined && `sort ${sort}`,
    `limit ${limit}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function whereText(conditions: readonly AnyCondition[]): string {
  return conditions
    .map(([path, op, value]) => `${path} ${op} ${JSON.stringify(value)}`)
    .sort()
    .join(" and ");
}
