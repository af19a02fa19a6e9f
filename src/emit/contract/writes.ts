import type { CreateTool, UpdateTool } from "../../model/tools/tool.js";
import { Checker } from "../../runtime/values/check.js";
import type { Values } from "../../runtime/values/json.js";

/** What a create or an update passes to the store for these arguments. `now` is left out. */
export function written({ given, set }: CreateTool | UpdateTool, args: Values): Values {
  const checker = new Checker("arguments");
  const values = given.map(
    ({ name, path, field }) => [path, checker.value(field, args[name], name)] as const,
  );
  const constants = set.flatMap((it) => ("value" in it ? [[it.name, it.value] as const] : []));
  return Object.fromEntries([...values, ...constants].filter(([, value]) => value !== undefined));
}

/** The fields whose values a test cannot know. */
export function openFields(
  { entity, set }: CreateTool | UpdateTool,
  autos: readonly string[],
): string[] {
  const automatic = Object.entries(entity.table.fields).filter(
    ([, { auto }]) => auto && autos.includes(auto),
  );
  return [
    ...automatic.map(([name]) => name),
    ...set.flatMap((it) => ("auto" in it ? [it.name] : [])),
  ];
}
