import type { CreateTool } from "../../model/tools/tool.js";
import { uniqueGroups } from "../../runtime/store/table.js";
import { newRecord } from "../../runtime/store/writes.js";
import { series } from "../../runtime/text/wording.js";
import { isRequired } from "../../runtime/values/field.js";
import type { Values } from "../../runtime/values/json.js";
import { argumentsFrom, type Expected, type EntitySuite } from "./entity-suite.js";
import type { Sample } from "./samples.js";
import { openFields, written } from "./writes.js";

export function testCreate(tool: CreateTool, suite: EntitySuite): boolean {
  const [first, second = first] = suite.samples.within([]);
  if (!first || !second) return false;
  const { table } = tool.entity;
  const open = openFields(tool, ["increment", "uuid", "created", "updated"]);
  const only = (record: Values, names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [name, record[name]]));
  const outcome = (sample: Sample, args: Values): Expected => ({
    ...sample,
    values: newRecord(table, { ...written(tool, args), ...only(sample.values, open) }),
    open,
  });
  const stores = (title: string, args: Values) =>
    suite.test(title, ...suite.writes(args, outcome(first, args)));

  const full = argumentsFrom(tool.given, first.values);
  const fewest = argumentsFrom(
    tool.given.filter(({ field }) => isRequired(field)),
    first.values,
  );
  stores("stores the record", full);
  if (Object.keys(fewest).length < Object.keys(full).length)
    stores("needs only the required arguments", fewest);

  const existing = { ...first, values: outcome(first, full).values };
  for (const group of uniqueGroups(table).filter((it) =>
    it.every((name) => !open.includes(name)),
  )) {
    const args = argumentsFrom(tool.given, { ...second.values, ...only(existing.values, group) });
    if (
      !suite.samples
        .collisions(existing.values, outcome(second, args).values)
        .some((it) => it.join() === group.join())
    )
      continue;
    suite.test(
      `refuses a duplicate ${series(group, "and")}`,
      suite.save(existing),
      suite.fails(args, "conflict"),
      suite.holds(existing),
    );
  }
  suite.boundaries(tool, fewest);
  return true;
}
