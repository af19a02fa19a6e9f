import { traitsOf } from "../../model/tools/kinds.js";
import type { EntityTool } from "../../model/tools/tool.js";
import type { AnyCondition } from "../../runtime/values/condition.js";
import { type Behaviour, assignmentSourceText } from "../wording.js";

export function entityBehaviour(tool: EntityTool): Behaviour {
  const { set, clearedFields, searchPaths, filters } = traitsOf(tool);
  const assignments = [
    ...set.map(
      (it) => `${it.name} = ${"value" in it ? JSON.stringify(it.value) : assignmentSourceText(it)}`,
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
  ];
}

export function whereText(conditions: readonly AnyCondition[]): string {
  return conditions
    .map(([path, op, value]) => `${path} ${op} ${JSON.stringify(value)}`)
    .sort()
    .join(" and ");
}
