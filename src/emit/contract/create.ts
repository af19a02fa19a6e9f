import type { CreateTool } from "../../model/tools/tool.js";
import { series } from "../../runtime/text/wording.js";
import { isRequired } from "../../runtime/values/field.js";
import type { Values } from "../../runtime/values/json.js";
import { newRecord } from "../../runtime/values/record-changes.js";
import { uniqueGroups } from "../../runtime/values/table.js";
import { literal } from "../text.js";
import { argumentsFrom, type Expected, type EntitySuite } from "./entity-suite.js";
import type { Sample } from "./samples.js";
import { admitted, sampleValues } from "./values.js";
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
  const stores = (args: Values) => suite.writes(args, outcome(first, args));

  const full = argumentsFrom(tool.given, first.values);
  const fewest = argumentsFrom(
    tool.given.filter(({ field }) => isRequired(field)),
    first.values,
  );
  suite.testOnEachClient("stores the record", ...stores(full));
  if (Object.keys(fewest).length < Object.keys(full).length)
    suite.test("needs only the required arguments", ...stores(fewest));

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
  for (const { name, path, field } of tool.given.filter((it) => it.field.ref)) {
    const known = [
      ...suite.samples.all.map(({ values }) => values[path]),
      ...[suite.samples, ...suite.samples.ancestors].flatMap(({ all, entity }) =>
        all.map(({ values }) => values[entity.table.key.join()]),
      ),
    ];
    const [absent] = [
      987_654,
      "no such record",
      ...sampleValues({ type: field.type, place: field.place }, "absent"),
    ]
      .flatMap((it) => admitted(field, it) ?? [])
      .filter((it) => !known.includes(it));
    if (absent !== undefined)
      suite.test(
        `refuses a ${name} that refers to nothing`,
        suite.expect(
          suite.ask("refused", { ...fewest, [name]: absent }),
          "toEqual",
          literal([name]),
        ),
        suite.holds(),
      );
  }
  suite.boundaries(tool, fewest);
  return true;
}
