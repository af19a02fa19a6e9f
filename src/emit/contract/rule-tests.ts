import type { SpecCheck, SpecNoOverlap } from "../../model/model.js";
import { isReachable } from "../../model/references.js";
import { dependenciesOf } from "../../runtime/values/dependencies.js";
import type { Values } from "../../runtime/values/json.js";
import { withValueAt } from "../../runtime/values/paths.js";
import { overlapText } from "../../runtime/values/table.js";
import { entityOf } from "../links.js";
import { callWith, Code, literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { meetsCondition } from "./oracle.js";
import {
  type ChildRecords,
  isStorable,
  allowsTransition,
  meetsCheck,
  overlaps,
  occupiesSpan,
} from "./rule-oracle.js";
import { candidatesFor, unmetChecks, variationsFor } from "./rule-search.js";
import type { Sample } from "./samples.js";

// Each rule gets a test that breaks it. These go through the store, as every tool does.

/** Returns code for the entity's repository in a store that waives no rule. */
const strict = ({ repository }: Pick<EntitySuite, "repository">) =>
  repository.replace("server.store", "server.strictStore");

function expectRefusal(suite: EntitySuite, write: string, code: string, text?: string): string {
  const message = text !== undefined && {
    message: new Code(callWith("expect.stringContaining", [text])),
  };
  return `await ${suite.expect(write, "rejects.toMatchObject", literal({ code, ...message }))}`;
}

const keyOf = ({ entity }: EntitySuite, { values }: Sample) =>
  literal(Object.fromEntries(entity.table.key.map((name) => [name, values[name]])));

export function testRules(suite: EntitySuite): void {
  const { checks = [], noOverlap = [], fields, softDelete } = suite.entity.table;
  for (const check of checks) if (!testCheck(check, suite)) testCheckWithChildren(check, suite);
  for (const rule of noOverlap) testOverlap(rule, suite);
  for (const name of Object.keys(fields))
    if (fields[name]?.transitions) testTransitions(name, suite);
  if (softDelete !== undefined) testSoftDelete(suite);
}

function testCheck(check: SpecCheck, suite: EntitySuite): boolean {
  const { samples, entity } = suite;
  const [sample] = samples.matching([]);
  if (!sample) return false;
  let best: Values | undefined;
  for (const values of [
    sample.values,
    ...variationsFor(samples, sample.values, check, { atBoundary: true }),
  ]) {
    if (meetsCheck(samples, values, check) !== false) continue;
    best ??= values;
    if (unmetChecks(samples, values).length > 1) continue;
    best = values;
    break;
  }
  if (!best) return false;
  // A store that takes any state lets the check be what refuses the record.
  const repository = allowsTransition(entity.table, undefined, best)
    ? strict(suite)
    : strict(suite).replace("strictStore", "checkedStore");
  const text = unmetChecks(samples, best).length === 1 ? check.message : undefined;
  suite.test(
    `refuses a record that breaks ${check.text.replace(/\s+/g, " ")}`,
    expectRefusal(
      suite,
      `${repository}.create(${suite.record({ ...sample, values: best })})`,
      "invalid_input",
      text,
    ),
    suite.expectStored(),
  );
  return true;
}

/** Looks for a parent, and children of it that one after the other come to break the check. */
function testCheckWithChildren(check: SpecCheck, suite: EntitySuite): void {
  const { samples, entity } = suite;
  const { table } = entity;
  const [sample] = samples.matching([]);
  const [name, another] = new Set(
    check.reads
      .flatMap((path) => dependenciesOf(table, path))
      .flatMap((it) => (it.table.relations?.[it.name] ? [it.isOwn ? it.name : ""] : [])),
  );
  const relation = name && another === undefined ? table.relations?.[name] : undefined;
  if (!sample || !name || !relation || relation.link) return;
  const childSamples = suite.samplesOf(entityOf(samples.server, relation.table()));
  // A child's other parents are stored beforehand, so they must not need this record.
  const others = [...childSamples.parents].filter(([field]) => field !== relation.by);
  if (others.some(([, it]) => isReachable(it.entity.table, table, false))) return;
  const parentKey = sample.values[table.key.join()];
  const children: Sample[] = [];
  for (const it of childSamples.matching(relation.where ?? [])) {
    const child = { ...it, values: { ...it.values, [relation.by]: parentKey } };
    const fits = (relation.where ?? []).every((one) =>
      meetsCondition(childSamples, child.values, one),
    );
    if (
      fits &&
      isStorable(childSamples, child.values) &&
      children.every((other) => childSamples.canCoexist(child, other))
    )
      children.push(child);
  }
  const firstChildren = (count: number): ChildRecords => ({
    relation: name,
    samples: childSamples,
    records: children.slice(0, count).map(({ values }) => values),
  });
  for (const values of [
    sample.values,
    ...variationsFor(samples, sample.values, check, { atBoundary: true }),
  ]) {
    const last = children.findIndex(
      (_, at) => meetsCheck(samples, values, check, firstChildren(at + 1)) === false,
    );
    const child = children[last];
    if (
      !child ||
      !isStorable(samples, values) ||
      unmetChecks(childSamples, child.values).length > 0
    )
      continue;
    return suite.test(
      `refuses ${name} that break ${check.text.replace(/\s+/g, " ")}`,
      ...suite.saveAncestorsOf(others.map(([, it]) => it)),
      suite.save({ ...sample, values }),
      ...children.slice(0, last).map((it) => suite.saveOther(childSamples, it, "server.store")),
      expectRefusal(
        suite,
        suite.saveOther(childSamples, child, "server.checkedStore").replace("await ", ""),
        "invalid_input",
        check.message,
      ),
    );
  }
}

function testOverlap(rule: SpecNoOverlap, suite: EntitySuite): void {
  const { samples } = suite;
  const [first, second] = samples
    .matching(rule.where ?? [])
    .filter(({ values }) => occupiesSpan(samples, rule, values));
  const other =
    second ??
    samples.all
      .flatMap((it) => samples.adapt(it, rule.where ?? []) ?? [])
      .find((it) => it.name !== first?.name);
  if (!first || !other) return;
  const copy = (names: readonly string[]) =>
    Object.fromEntries(names.map((it) => [it, first.values[it]]));
  const overlapping = {
    ...other,
    values: { ...other.values, ...copy([...rule.per, rule.from, rule.to]) },
  };
  const fits = ({ values }: Sample) =>
    isStorable(samples, values) && samples.collisions(values, first.values).length === 0;
  if (!fits(overlapping)) return;
  const end = first.values[rule.to];
  const next = candidatesFor(samples, rule.to, [end])
    .map((it) => ({
      ...overlapping,
      values: withValueAt({ ...overlapping.values, [rule.from]: end }, rule.to, it),
    }))
    .find(
      (it) =>
        fits(it) &&
        occupiesSpan(samples, rule, it.values) &&
        !overlaps(samples, it.values, first.values),
    );
  suite.test(
    `allows ${overlapText(rule)}`,
    suite.save(first),
    expectRefusal(
      suite,
      `${suite.repository}.create(${suite.record(overlapping)})`,
      "conflict",
      "overlaps",
    ),
    ...(next ? [suite.save(next), suite.expectStored(first, next)] : [suite.expectStored(first)]),
  );
}

function testTransitions(name: string, suite: EntitySuite): void {
  const { samples, entity } = suite;
  const { values: states = [], default: initial } = entity.table.fields[name] ?? {};
  const inState = (state: string) => samples.matching([[name, "eq", state]])[0];
  const late = states.flatMap((it) =>
    initial === undefined || it === initial ? [] : (inState(it) ?? []),
  )[0];
  if (late)
    suite.test(
      `refuses a new record whose ${name} is not the first`,
      expectRefusal(suite, `${strict(suite)}.create(${suite.record(late)})`, "conflict"),
    );
  for (const from of entity.table.key.length > 0 ? states : []) {
    const sample = inState(from);
    if (!sample) continue;
    const change = (to: string) =>
      `${suite.repository}.update(${keyOf(suite, sample)}, ${literal({ [name]: to })})`;
    const after = (to: string) => ({ ...sample.values, [name]: to });
    const others = states.filter((it) => it !== from);
    const refused = others.filter(
      (to) => !allowsTransition(entity.table, sample.values, after(to)),
    );
    const allowed = others.find((to) => !refused.includes(to) && isStorable(samples, after(to)));
    if (refused.length === 0) continue;
    suite.test(
      `limits what ${name} ${from} can become`,
      suite.save(sample),
      ...refused.map((to) => expectRefusal(suite, change(to), "conflict")),
      ...(allowed === undefined
        ? []
        : [
            suite.expect(`await ${change(allowed)}`, "toMatchObject", literal({ [name]: allowed })),
          ]),
    );
  }
}

function testSoftDelete(suite: EntitySuite): void {
  const [sample] = suite.samples.matching([]);
  if (!sample) return;
  const key = keyOf(suite, sample);
  suite.test(
    "keeps a deleted record out of sight, until it is restored",
    suite.save(sample),
    `await ${suite.repository}.delete(${key})`,
    suite.expectStored(),
    `await ${suite.repository}.restore(${key})`,
    suite.expect(`await ${suite.use("stored")}()`, "toMatchObject", `[${key}]`),
  );
}
