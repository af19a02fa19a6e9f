import { isDeepStrictEqual } from "node:util";
import type { CreateTool, FieldArgument, UpdateTool } from "../../model/tools/tool.js";
import { fieldsSetBy } from "../../model/tools/usage.js";
import { Checker } from "../../runtime/values/check.js";
import { ownFieldsOf } from "../../runtime/values/dependencies.js";
import { isRandomId, mapFields } from "../../runtime/values/field.js";
import { textOf, type Values } from "../../runtime/values/json.js";
import { memberOf } from "../../runtime/values/path-parser.js";
import { changedValues, draftRecord } from "../../runtime/values/record-changes.js";
import { timeFor } from "../../runtime/values/time.js";
import { properties, stringLiteral } from "../text.js";
import { assignedAt } from "./assignments.js";
import { type EntitySuite, type ExpectedRecord, isWritable } from "./entity-suite.js";
import { argumentsFrom } from "./record-arguments.js";
import { isStorable, allowsTransition, testTimes } from "./rule-oracle.js";
import type { Sample, Samples } from "./samples.js";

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

/** What a write's outcome depends on, besides its arguments. */
interface WriteContext {
  readonly samples: Samples;
  /** The arguments that expressions read, unless the call has its own. */
  readonly inputs: Values;
}

/** Works a write out for an early and a late run of the test. The fields that differ are generated. */
function outcomeOf(
  tool: CreateTool | UpdateTool,
  { samples, inputs }: WriteContext,
  args: Values,
  { before, base }: { before?: Values; base: Values },
  write: (assigned: Values, time: string) => Values,
): Pick<ExpectedRecord, "values" | "generated" | "isRefused"> {
  const { table } = samples.entity;
  const given = mapFields(inputs, (value, name) => (name in args ? args[name] : value));
  const [early, late] = testTimes.map((time) => {
    const assigned = assignedAt(tool.set, samples, base, given, time);
    const after = assigned && write(assigned, time);
    return after && isStorable(samples, after) && allowsTransition(table, before, after)
      ? after
      : undefined;
  });
  if (!early || !late) return { values: base, generated: [], isRefused: true };
  const generated = Object.keys(early).filter(
    (name) => !isDeepStrictEqual(early[name], late[name]),
  );
  return { values: early, generated };
}

function timestamps(
  { entity }: CreateTool | UpdateTool,
  autos: readonly string[],
  time: string,
): Values {
  return mapFields(entity.table.fields, (field) =>
    field.auto && autos.includes(field.auto) ? timeFor(field, time) : undefined,
  );
}

/**
 * Returns the record that a create stores. The `sample` supplies the ids that the server would
 * choose, and `parent` a child's reference.
 */
export function recordAfterCreate(
  tool: CreateTool,
  sample: Sample,
  args: Values,
  context: WriteContext,
  parent: Values = {},
): ExpectedRecord {
  const { table } = context.samples.entity;
  const ids = Object.entries(table.fields)
    .filter(([, field]) => field.auto === "increment" || isRandomId(field))
    .map(([name]) => name);
  const given = {
    ...valuesToWrite(tool, args),
    ...Object.fromEntries(ids.map((name) => [name, sample.values[name]])),
    ...parent,
  };
  const base = draftRecord(table, given, Object.keys(table.fields));
  const outcome = outcomeOf(tool, context, args, { base }, (assigned, time) =>
    draftRecord(
      table,
      { ...given, ...assigned, ...timestamps(tool, ["created", "updated"], time) },
      Object.keys(table.fields),
    ),
  );
  const isComplete = Object.entries(table.fields).every(
    ([name, it]) => it.optional || name in outcome.values,
  );
  const generated = [...ids, ...(outcome.generated ?? [])];
  return { ...sample, ...outcome, generated, isNew: true, ...(!isComplete && { isRefused: true }) };
}

/** Returns the record after an update. */
export function recordAfterUpdate(
  tool: UpdateTool,
  target: Sample,
  args: Values,
  context: WriteContext,
  clear: readonly string[] = [],
): ExpectedRecord {
  const before = target.values;
  const outcome = outcomeOf(tool, context, args, { before, base: before }, (assigned, time) => {
    const emptied = Object.keys(assigned).filter((name) => assigned[name] === undefined);
    const changes = { ...valuesToWrite(tool, args), ...assigned };
    const changed = changedValues(tool.entity.table, before, changes, [
      ...clear,
      ...tool.clearedFields,
      ...emptied,
    ]);
    return { ...before, ...changed, ...timestamps(tool, ["updated"], time) };
  });
  return { ...target, ...outcome };
}

/** Returns the sample whose values an update is given. It keeps those of the target that a rule needs. */
export function changesFor(tool: UpdateTool, target: Sample, context: WriteContext): Sample {
  const { all, entity } = context.samples;
  const spare = all.at(-1) ?? target;
  const { checks = [], noOverlap = [], fields } = entity.table;
  const states = Object.keys(fields).filter((name) => fields[name]?.transitions);
  const ruled = [
    ...checks.flatMap(({ reads }) => ownFieldsOf(entity.table, reads)),
    ...noOverlap.flatMap(({ from, to }) => [from, to]),
  ];
  const next = mapFields(fields, ({ transitions }, name) => {
    const present = target.values[name];
    return transitions && (memberOf(transitions, textOf(present ?? ""))?.[0] ?? present);
  });
  const keeping = (names: readonly string[]) =>
    Object.fromEntries(names.map((it) => [it, target.values[it]]));
  const options = [
    {},
    next,
    keeping(states),
    { ...keeping(ruled), ...next },
    keeping([...ruled, ...states]),
  ].map((kept) => ({ ...spare, values: { ...spare.values, ...kept } }));
  const isAccepted = ({ values }: Sample) =>
    !recordAfterUpdate(tool, target, argumentsFrom(tool.inputFields, values), context).isRefused;
  const accepted = options.find(isAccepted);
  if (!accepted) return spare;
  const collisions = (sample: Sample) =>
    all.filter((it) => !context.samples.canCoexist(sample, it));
  // A test that sends the stored value would pass if the tool dropped the argument.
  return tool.inputFields.reduce((changes, { path }) => {
    const isStored = ({ values }: Sample) => isDeepStrictEqual(values[path], target.values[path]);
    if (!isStored(changes) || entity.table.key.includes(path)) return changes;
    const known = collisions(changes);
    const varied = [next, ...all.map(({ values }) => values)]
      .filter((values) => values[path] !== undefined)
      .map((values) => ({ ...changes, values: { ...changes.values, [path]: values[path] } }))
      .find(
        (it) =>
          !isStored(it) && isAccepted(it) && collisions(it).every((other) => known.includes(other)),
      );
    return varied ?? changes;
  }, accepted);
}

/** Returns a create without the arguments for its states, since a sample's need not be the first. */
export function withoutStates(tool: CreateTool): CreateTool {
  const isState = ({ field }: FieldArgument) => field.transitions && field.default !== undefined;
  return { ...tool, inputFields: tool.inputFields.filter((it) => !isState(it)) };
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
  const states = Object.keys(fields).filter((name) => fields[name]?.transitions);
  const taken = [
    ...key,
    ...states,
    ...fieldsSetBy(tool),
    ...tool.inputFields.map(({ path }) => path),
  ];
  if (Object.keys(fields).some((name) => isWritable(fields[name]) && !taken.includes(name)))
    return undefined;
  const args = Object.entries(argumentsFrom(tool.inputFields, sample.values));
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
