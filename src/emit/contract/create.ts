import { isDeepStrictEqual } from "node:util";
import type { CreateTool } from "../../model/tools/tool.js";
import { joinList } from "../../runtime/text/wording.js";
import { isRequired } from "../../runtime/values/field.js";
import type { Values } from "../../runtime/values/json.js";
import { uniqueGroups } from "../../runtime/values/table.js";
import { literal, properties } from "../text.js";
import { testChildren } from "./children.js";
import { type EntitySuite, type ExpectedRecord, objectFrom } from "./entity-suite.js";
import { argumentsFrom } from "./record-arguments.js";
import { validValue, sampleValues } from "./sample-values.js";
import type { Sample } from "./samples.js";
import { recordAfterCreate, spreadArguments, withoutStates } from "./writes.js";

export function testCreate(declared: CreateTool, suite: EntitySuite): boolean {
  const tool = withoutStates(declared);
  const [first, second = first] = suite.samples.matching([]);
  if (!first || !second) return false;

  const full = argumentsFrom(tool.inputFields, first.values);
  const after = (sample: Sample, args: Values) => recordAfterCreate(tool, sample, args, suite);
  const required = argumentsFrom(
    tool.inputFields.filter(({ field }) => isRequired(field)),
    first.values,
  );
  // A check may need an optional field.
  const minimalArgs = after(first, required).isRefused ? full : required;
  const created = after(first, full);
  const spread = spreadArguments(tool, first, suite);
  const sent = spread ? objectFrom([`...${spread.code}`, ...spread.rest]) : full;
  suite.testOnEachClient("stores the record", ...suite.expectWrite(sent, created));
  if (Object.keys(minimalArgs).length < Object.keys(full).length)
    suite.test(
      "needs only the required arguments",
      ...suite.expectWrite(minimalArgs, after(first, minimalArgs)),
    );

  testDuplicates(tool, suite, created, second);
  testMissingReferences(tool, suite, minimalArgs);
  testChildren(tool, suite, first, minimalArgs);
  suite.testBoundaries(tool, minimalArgs, [], (args) => !after(first, args).isRefused);
  return true;
}

function testDuplicates(
  tool: CreateTool,
  suite: EntitySuite,
  { generated = [], ...existing }: ExpectedRecord,
  second: Sample,
): void {
  const { table } = tool.entity;
  const pick = (record: Values, names: readonly string[]) =>
    Object.fromEntries(names.map((name) => [name, record[name]]));

  // Only the arguments that differ from the second sample are written out.
  const duplicate = (args: Values) => {
    const base = spreadArguments(tool, second, suite);
    if (!base) return args;
    const differing = Object.entries(args).filter(
      ([name, it]) => !isDeepStrictEqual(it, base.values[name]),
    );
    return objectFrom([`...${base.code}`, ...properties(Object.fromEntries(differing))]);
  };
  for (const group of uniqueGroups(table).filter((it) =>
    it.every((name) => !generated.includes(name)),
  )) {
    const args = argumentsFrom(tool.inputFields, {
      ...second.values,
      ...pick(existing.values, group),
    });
    const { values, isRefused } = recordAfterCreate(tool, second, args, suite);
    const groups = suite.samples.collisions(existing.values, values);
    if (isRefused || existing.isRefused || !groups.some((it) => it.join() === group.join()))
      continue;
    suite.test(
      `refuses a duplicate ${joinList(group, "and")}`,
      suite.save(existing),
      suite.expectFailure(duplicate(args), "conflict"),
      suite.expectStored(existing),
    );
  }
}

function testMissingReferences(tool: CreateTool, suite: EntitySuite, minimalArgs: Values): void {
  for (const { name, path, field } of tool.inputFields.filter((it) => it.field.ref)) {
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
      .flatMap((it) => validValue(field, it) ?? [])
      .filter((it) => !known.includes(it));
    if (absent !== undefined)
      suite.test(
        `refuses a ${name} that refers to a missing record`,
        suite.expect(
          suite.callCode("refused", { ...minimalArgs, [name]: absent }),
          "toEqual",
          literal([name]),
        ),
        suite.expectStored(),
      );
  }
}
