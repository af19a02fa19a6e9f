import { code } from "../../diagnostics/diagnostic.js";
import type { Entity, Server, SpecField, SpecFields } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import { isReachable } from "../../model/references.js";
import { traitsOf } from "../../model/tools/kinds.js";
import type { FixedCondition } from "../../model/tools/tool.js";
import { DataError } from "../../runtime/sql/data-error.js";
import { Checker } from "../../runtime/values/check.js";
import { uniqueKeyOf } from "../../runtime/values/compare.js";
import { dependenciesOf, ownFieldsOf } from "../../runtime/values/dependencies.js";
import { isNumeric, isTemporal, mapFields } from "../../runtime/values/field.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { valueAt, withValueAt } from "../../runtime/values/paths.js";
import { uniqueGroups } from "../../runtime/values/table.js";
import type { Problems } from "../../spec/problems.js";
import { entityOf } from "../links.js";
import { computedValue, isPredictable, type SampleRow } from "./evaluation.js";
import { adjacentNumber } from "./numbers.js";
import { itemsOf, meetsCondition } from "./oracle.js";
import { isStorable, overlaps } from "./rule-oracle.js";
import { withRulesMet } from "./rule-search.js";
import { validValue, itemOf, sampleValues } from "./sample-values.js";

/** One of a test file's records. `values` is `original` with any changes that a test needs. */
export interface Sample {
  readonly name: string;
  readonly original: Values;
  readonly values: Values;
}

const names = ["first", "second", "sparse", "spare"];

/** Returns whether every field has a sample, and reports those that have none. */
export function hasSamples(fields: SpecFields, problems: Problems): boolean {
  const withoutSamples = Object.entries(fields).filter(
    ([name, field]) => !field.ref && sampleValues(field, name).length === 0,
  );
  for (const [name, field] of withoutSamples) {
    if (field.fields && !hasSamples(field.fields, problems)) continue;
    const message = `no value was found that ${code(name)} allows, and the contract tests need one`;
    problems.report("needs-example", field.place.key, message, "give the field an `example`");
  }
  return withoutSamples.length === 0;
}

/** Valid records of an entity that differ wherever their fields allow it. */
export class Samples {
  readonly all: readonly Sample[];
  readonly entity: Entity;
  readonly server: Server;
  readonly #family: Map<Entity, Samples>;

  /**
   * The samples that each reference field points at. A field in a cycle of references is left
   * empty.
   */
  readonly parents = new Map<string, Samples>();

  /** `family` holds the samples of the other entities of one test file. */
  constructor(server: Server, entity: Entity, family = new Map<Entity, Samples>()) {
    this.entity = entity;
    this.server = server;
    const { fields, key, softDelete } = entity.table;
    const choices = mapFields(fields, (field, name) => {
      if (name === softDelete) return [];
      if (!field.ref)
        return [
          ...new Set([
            ...(key.join() === name ? referencedKeys(server, entity, field) : []),
            ...sampleValues(field, name),
          ]),
        ];
      if (field.optional && isReachable(field.ref.table(), entity.table, false)) return [];
      const target = entityOf(server, field.ref.table());
      const parents = family.get(target) ?? new Samples(server, target, family);
      this.parents.set(name, parents);
      return parents.matching([]).map(({ values }) => values[target.table.key.join()]);
    });
    const drafts = names.map((name, index) => {
      const values = mapFields(choices, (list, field) => {
        const { optional, default: fallback, auto } = fields[field] ?? {};
        const isLeftOut = name === "sparse" && optional && fallback === undefined && !auto;
        return isLeftOut ? undefined : list[index % list.length];
      });
      return { name, original: values, values };
    });
    const all: Sample[] = [];
    for (const draft of drafts) {
      const sample = computable(draft, drafts[0] ?? draft, entity, server.timeZone);
      const values = withRulesMet(this, sample.values, all[0]?.values);
      all.push({ ...sample, original: values, values });
    }
    this.all = all;
    // An entity is added after those that it refers to, so the map is in the order to save them in.
    family.set(entity, this);
    this.#family = family;
  }

  get timeZone(): string {
    return this.server.timeZone;
  }

  /** The samples of the entities that must be stored before these can be. */
  get ancestors(): Samples[] {
    return [...this.#family.values()].filter((it) => it !== this);
  }

  /** Returns the value at a path, following references into other samples. */
  valueAt(record: Values, path: string): Json | undefined {
    const [relation] = parsePath(this.entity.table, path).relations;
    if (!relation) return valueAt(record, path);
    const parent = this.parentOf(record, relation.name);
    return parent?.samples.valueAt(parent.values, path.slice(relation.path.length + 1));
  }

  /** Returns the sample that a field of a record refers to. */
  parentOf(record: Values, name: string): { samples: Samples; values: Values } | undefined {
    const samples = this.parents.get(name);
    const parent = samples?.all.find(
      ({ values }) => values[samples.entity.table.key.join()] === record[name],
    );
    return samples && parent && { samples, values: parent.values };
  }

  /** Returns the samples that can be made to meet the conditions and be stored together. */
  matching(conditions: readonly FixedCondition[]): Sample[] {
    const kept: Sample[] = [];
    for (const sample of this.all.flatMap((it) => this.adapt(it, conditions) ?? [])) {
      if (kept.every((other) => this.canCoexist(sample, other))) kept.push(sample);
    }
    return kept;
  }

  /** Returns, for each condition, a record that fails only that condition. */
  violating(
    conditions: readonly FixedCondition[],
    others: readonly FixedCondition[] = [],
  ): { path: string; sample: Sample }[] {
    return conditions.flatMap((failed) => {
      const met = [...conditions.filter((it) => it !== failed), ...others];
      const [sample] = this.all.flatMap((it) => this.adapt(it, met, failed) ?? []);
      return sample ? [{ path: failed[0], sample }] : [];
    });
  }

  canCoexist(a: Sample, b: Sample): boolean {
    return this.collisions(a.values, b.values).length === 0 && !overlaps(this, a.values, b.values);
  }

  /** Returns the unique groups in which two records have the same values. */
  collisions(a: Values, b: Values): (readonly string[])[] {
    const { table } = this.entity;
    return uniqueGroups(table).filter((group) => {
      const identity = uniqueKeyOf(table.fields, group, a);
      return identity !== undefined && identity === uniqueKeyOf(table.fields, group, b);
    });
  }

  /**
   * Changes a sample as little as possible so that it meets the `met` conditions and fails
   * `failed`.
   */
  adapt(
    sample: Sample,
    met: readonly FixedCondition[],
    failed?: FixedCondition,
  ): Sample | undefined {
    const all = failed ? [...met, failed] : met;
    const isAsExpected = (record: Values, condition: FixedCondition) =>
      meetsCondition(this, record, condition) !== (condition === failed);
    let { values } = sample;
    for (const path of new Set(all.map(([it]) => it))) {
      const conditions = all.filter(([it]) => it === path);
      if (conditions.every((it) => isAsExpected(values, it))) continue;
      const { name: root, field } = parsePath(this.entity.table, path).first;
      // A part cannot be set in an object that the sample leaves out.
      const whole = { ...values, [root]: values[root] ?? this.all[0]?.values[root] };
      // A reference can only be changed to a record that exists.
      const changed = (
        field.ref
          ? [...this.all.map((it) => it.values[root]), undefined]
          : this.#candidates(path, conditions)
      )
        .map((value) => this.valid(withValueAt(whole, field.ref ? root : path, value)))
        .filter((record) => record !== undefined);
      const fitting = changed.filter((record) =>
        conditions.every((it) => isAsExpected(record, it)),
      );
      values = fitting.find((record) => isStorable(this, record)) ?? fitting[0] ?? values;
    }
    if (!isStorable(this, values))
      values = withRulesMet(
        this,
        values,
        undefined,
        all.map(([path]) => path),
      );
    const isFit = isStorable(this, values) && all.every((it) => isAsExpected(values, it));
    return isFit ? { ...sample, values } : undefined;
  }

  /** Returns the record as it would be stored, if its fields allow its values. */
  valid(record: Values): Values | undefined {
    const checker = new Checker("new");
    const checked = checker.object(this.entity.table.fields, record);
    return checker.problems.length === 0 ? checked : undefined;
  }

  #candidates(path: string, conditions: readonly FixedCondition[]): (Json | undefined)[] {
    const field = fieldOf(this.entity.table, path);
    const operands = conditions.flatMap(([, operator, operand]) =>
      operator === "missing" ? [] : itemsOf(operand),
    );
    const items = operands.flatMap((operand) => [operand, ...neighbours(itemOf(field), operand)]);
    const length = Math.max(field.minItems ?? 1, 1);
    const values = field.list
      ? [operands, ...items.map((item) => Array.from({ length }, () => item))]
      : items;
    return [...values, ...this.all.map((it) => valueAt(it.values, path)), undefined];
  }
}

/** Where a computed field fails on a sample's own values, it takes the first sample's, which are the examples. */
function computable(sample: Sample, first: Sample, { table }: Entity, timeZone: string): Sample {
  let { values } = sample;
  const row: SampleRow = {
    read(path) {
      const field = fieldOf(table, path);
      return {
        field,
        value: field.computed ? computedValue(field, row, timeZone) : valueAt(values, path),
      };
    },
    childRows: () => [],
  };
  for (const name of Object.keys(table.computed ?? {})) {
    const isOwn = dependenciesOf(table, name).every((it) => it.isOwn);
    try {
      if (isOwn && isPredictable(table, name)) row.read(name);
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      const inputs = ownFieldsOf(table, [name]).map((it) => [it, first.values[it]]);
      values = { ...values, ...Object.fromEntries(inputs) };
    }
  }
  return { ...sample, original: values, values };
}

/**
 * Returns the keys that the spec itself refers to, in a default or a tool's `set`. Samples use them
 * first.
 */
function referencedKeys({ entities, tools }: Server, target: Entity, key: SpecField): Json[] {
  const keys = entities.flatMap((entity) =>
    Object.entries(entity.table.fields)
      .filter(([, { ref }]) => ref?.table() === target.table)
      .flatMap(([name, field]) => [
        field.default,
        ...tools.flatMap((tool) =>
          tool.entity === entity
            ? traitsOf(tool).set.flatMap((it) =>
                it.name === name && "value" in it ? [it.value] : [],
              )
            : [],
        ),
      ]),
  );
  return keys
    .filter((value) => value !== undefined)
    .filter((value) => validValue(key, value) !== undefined);
}

function neighbours(field: SpecField, value: Json): Json[] {
  if (isNumeric(field)) return [adjacentNumber(field, value, 1), adjacentNumber(field, value, -1)];
  const text = textOf(value);
  if (!isTemporal(field))
    return field.values
      ? [...field.values]
      : [`${text}a`, `${text}@example.com`, text.slice(0, -1)];
  const midnight = Date.parse(`${text.slice(0, 10)}T00:00:00Z`);
  return [1, -1].map(
    (days) => new Date(midnight + days * 86_400_000).toISOString().slice(0, 10) + text.slice(10),
  );
}
