import type { CreateTool, UpdateTool, UpsertTool } from "../../model/tools/tool.js";
import { isRequired } from "../../runtime/values/field.js";
import type { EntitySuite } from "./entity-suite.js";
import { fixtureFor } from "./keyed-tools.js";
import { argumentsFrom } from "./record-arguments.js";
import { changesFor, recordAfterCreate, recordAfterUpdate } from "./writes.js";

/** Returns what the tool does for a key that finds nothing. */
export function asCreate({ key, inputFields, clearable: _, ...tool }: UpsertTool): CreateTool {
  const { fields } = tool.entity.table;
  const given = [
    ...key.filter(({ field }) => !field.optional),
    // A new record gets the defaults, and needs the rest.
    ...inputFields.flatMap((it) => {
      const field = fields[it.path];
      if (!field || (field.transitions && field.default !== undefined && it.field.optional))
        return [];
      return [
        {
          ...it,
          field: { ...it.field, optional: !isRequired(field) && it.field.optional === true },
        },
      ];
    }),
  ];
  return { ...tool, kind: "create", inputFields: given, children: [] };
}

/** Returns what it does for one that finds a record. */
export function asUpdate(tool: UpsertTool): UpdateTool {
  const inputFields = tool.inputFields.filter(({ path }) => !tool.entity.table.key.includes(path));
  return { ...tool, kind: "update", inputFields, clearedFields: [], version: undefined };
}

export function testUpsert(tool: UpsertTool, suite: EntitySuite): boolean {
  const [create, update] = [asCreate(tool), asUpdate(tool)];
  const fixture = fixtureFor(update, suite);
  if (!fixture) return false;
  const { target, others } = fixture;
  const whole = argumentsFrom(create.inputFields, target.values);
  suite.testOnEachClient(
    "adds a record that is not there",
    ...suite.expectWrite(whole, recordAfterCreate(create, target, whole, suite)),
  );
  // The key of a record that is found by other fields stays as it is.
  const kept = tool.inputFields.filter(
    (it) => !it.field.optional && !update.inputFields.includes(it),
  );
  const key = argumentsFrom([...tool.key, ...kept], target.values);
  const changes = argumentsFrom(update.inputFields, changesFor(update, target, suite).values);
  const after = recordAfterUpdate(update, target, changes, suite);
  const beside = others.filter((it) => suite.samples.canCoexist(after, it));
  suite.test(
    "changes the record that is there, and no other",
    suite.save(target, ...beside),
    ...suite.expectWrite({ ...key, ...changes }, after, beside),
  );
  suite.testBoundaries(
    tool,
    whole,
    [],
    (args) => !recordAfterCreate(create, target, args, suite).isRefused,
  );
  return true;
}
