import { isDeepStrictEqual } from "node:util";
import type { CreateTool, UpdateTool } from "../../model/tools/tool.js";
import { fieldsSetBy } from "../../model/tools/usage.js";
import { Checker } from "../../runtime/values/check.js";
import type { Values } from "../../runtime/values/json.js";
import { changedValues, newRecord } from "../../runtime/values/record-changes.js";
import { properties, stringLiteral } from "../text.js";
import {
  argumentsFrom,
  type EntitySuite,
  type ExpectedRecord,
  isWritable,
} from "./entity-suite.js";
import type { Sample } from "./samples.js";

/**
 * Returns what a create or an update passes to the store for these arguments. `now` is left out.
 */
export function valuesToWrite({ inputFields, set }: CreateTool | UpdateTool, args: Values): Values {
  const checker = new Checker("arguments");
  const values = inputFields.map(
    ({ name, path, field }) => [path, checker.value(field, args[name], name)] as const,
  );
  const constants = set.flatMap((it) => ("value" in it ? [[it.name, it.value] as const] : []));
  return Object.fromEntries([...values, ...constants].filter(([, value]) => value !== undefined));
}

/**
 * Returns the record that a create stores. The `sample` supplies the values that the server would
 * choose.
 */
export function recordAfterCreate(tool: CreateTool, sample: Sample, args: Values): ExpectedRecord {
  const generated = generatedFields(tool, ["increment", "uuid", "created", "updated"]);
  const chosen = Object.fromEntries(generated.map((name) => [name, sample.values[name]]));
  const values = newRecord(tool.entity.table, { ...valuesToWrite(tool, args), ...chosen });
  return { ...sample, values, generated };
}

/** Returns the record after an update. */
export function recordAfterUpdate(
  tool: UpdateTool,
  target: Sample,
  args: Values,
  clear: readonly string[] = [],
): ExpectedRecord {
  const emptied = [...clear, ...tool.clearedFields];
  const changed = changedValues(
    tool.entity.table,
    target.values,
    valuesToWrite(tool, args),
    emptied,
  );
  const values = { ...target.values, ...changed };
  return { ...target, values, generated: generatedFields(tool, ["updated"]) };
}

/** All of a tool's arguments, taken from a sample. */
interface SpreadArguments {
  /** Code for the sample, without the fields that are not sent unchanged. */
  readonly code: string;
  readonly values: Values;
  /** The properties for the arguments that differ from their fields in name or in form. */
  readonly rest: string[];
}

/**
 * A test that spreads a sample does not change when the entity gains a field. Returns undefined for
 * a tool that lists its own fields, because that tool would not gain the argument.
 */
export function spreadArguments(
  tool: CreateTool | UpdateTool,
  sample: Sample,
  suite: EntitySuite,
): SpreadArguments | undefined {
  const { fields, key } = tool.entity.table;
  const taken = [...key, ...fieldsSetBy(tool), ...tool.inputFields.map(({ path }) => path)];
  if (Object.keys(fields).some((name) => isWritable(fields[name]) && !taken.includes(name)))
    return undefined;
  const args = Object.entries(argumentsFrom(tool.inputFields, sample.original));
  const same = args.filter(
    ([name, value]) =>
      tool.inputFields.some((it) => it.name === name && it.path === name) &&
      isDeepStrictEqual(value, sample.original[name]),
  );
  if (same.length === 0) return undefined;
  const values = Object.fromEntries(same);
  const omitted = Object.keys(sample.original).filter((name) => !Object.hasOwn(values, name));
  return {
    code: suite.without(sample, omitted.map(stringLiteral)),
    values,
    rest: properties(Object.fromEntries(args.filter((it) => !same.includes(it)))),
  };
}

/** Returns the fields whose values a test cannot know. */
function generatedFields(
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
