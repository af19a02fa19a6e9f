import { createdFlagOf } from "../../runtime/tools/records.js";
import { fieldOf, type FieldCheck } from "../paths.js";
import { avoidBuiltInName, resolveLookup, writableField } from "./arguments.js";
import { resolveAssignments, resolveInputFields } from "./assignments.js";
import { reportMissingValues } from "./create.js";
import { reportUnusedInputs } from "./expression.js";
import type { EntityResolveContext, UpsertTool } from "./tool.js";
import { type EntityKindDefinition, noQuery, noUserCode, recordResult } from "./traits.js";
import { changeArguments, rejectListWithFixedParts } from "./update.js";

export const upsertKind: EntityKindDefinition<UpsertTool> = {
  options: ["by", "fields", "required", "set", "input", "returns", "format", "many", "idempotent"],
  actions: ["create", "update"],
  worksOn: "one",
  isInCrud: () => false,
  resolve: resolveUpsert,
  traits(tool) {
    const result = recordResult(tool);
    return {
      ...noUserCode,
      ...noQuery,
      ...result,
      itemFields() {
        const fields = result.itemFields();
        return { ...fields, [createdFlagOf(fields)]: { type: "boolean" } };
      },
      key: tool.key,
      version: undefined,
      writes: true,
      inputFields: tool.inputFields,
      set: tool.set,
      clearedFields: [],
      children: [],
      pathChoices: [{ argument: "clear", paths: tool.clearable, use: "write" }],
    };
  },
};

function resolveUpsert(context: EntityResolveContext): UpsertTool | undefined {
  const { common, inputs } = context;
  const { entity } = common;
  const { table } = entity;
  const lookup = resolveLookup(context);
  if (!lookup) return undefined;
  const by = lookup.map(({ path }) => path);
  const rejectBy: FieldCheck = (_, name) =>
    by.includes(name) ? "finds the record, so it is an argument already" : undefined;
  const set = resolveAssignments(context, rejectBy);
  const names = resolveInputFields(context, rejectBy, rejectListWithFixedParts);
  reportMissingValues(context, names, set, by);
  if (set.length === Object.keys(context.spec.set ?? {}).length) reportUnusedInputs(context, set);
  const { inputFields, clearable, clear } = changeArguments(context, names);
  // A value that finds no record is stored, so it has the field's limits.
  const key = lookup.map((it) => {
    const { optional: _optional, default: _default, ...field } = fieldOf(table, it.path);
    const own = field.auto ? { ...it.field, optional: true } : writableField(field);
    return { ...it, name: avoidBuiltInName(["clear"], it.name, entity), field: own };
  });
  const all = [...key, ...inputFields, ...inputs, ...clear];
  return { ...common, kind: "upsert", key, inputFields, set, clearable, arguments: all };
}
