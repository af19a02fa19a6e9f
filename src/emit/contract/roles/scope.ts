import { claimNameOf } from "../../../model/access.js";
import type { Entity } from "../../../model/model.js";
import type { FieldArgument, FixedCondition } from "../../../model/tools/tool.js";
import { operandOf } from "../../../runtime/values/field.js";
import type { Json, Values } from "../../../runtime/values/json.js";
import { parsePath } from "../../../runtime/values/path-parser.js";
import type { Table } from "../../../runtime/values/table.js";
import { itemsOf, meetsCondition, type SampleReader } from "../oracle.js";
import { validValue } from "../sample-values.js";
import type { Sample, Samples } from "../samples.js";

// Computes a role's access from the spec alone, because the runtime's rules are under test.

/** Returns a condition of a role's rule, with the caller's value in place of its claim. */
export function withClaimValue(
  table: Table,
  [path, operator]: FixedCondition,
  claim: Json | undefined,
): FixedCondition {
  const value = validValue(operandOf(parsePath(table, path).field), claim, "arguments");
  // A claim that is missing, or that the field cannot hold, matches nothing.
  if (value === undefined) return [path, "in", []];
  return ["eq", "in", "contains"].includes(operator)
    ? [path, "in", [value]]
    : [path, operator, value];
}

/** A record that fails one condition of a role's rule. */
export interface ExcludedSample {
  readonly path: string;
  readonly sample: Sample;
}

/** One entity's samples, as a caller with one role can access them. */
export class RoleScope implements SampleReader {
  readonly role: string;
  readonly entity: Entity;
  /** The role's `where`, with the claims filled in. */
  readonly rule: readonly FixedCondition[];
  readonly #samples: Samples;
  readonly #claims = new Map<string, Json>();

  /**
   * The caller also gets the `storedClaims`, which tools write. A value chosen for a rule takes
   * precedence.
   */
  constructor(role: string, samples: Samples, storedClaims: Values) {
    this.role = role;
    this.entity = samples.entity;
    this.#samples = samples;
    const fixed = this.#whereOf(samples).filter(
      ([, , operand]) => claimNameOf(operand) === undefined,
    );
    const [sample] = samples.matching(fixed);
    if (sample) this.#chooseClaims(samples, sample.values);
    for (const [name, value] of Object.entries(storedClaims))
      if (value !== undefined && !this.#claims.has(name)) this.#claims.set(name, value);
    this.rule = this.#ruleOf(samples);
  }

  get claims(): Values {
    return Object.fromEntries(this.#claims);
  }

  get ruleReadsClaims(): boolean {
    return this.#whereOf(this.#samples).some(([, , operand]) => claimNameOf(operand) !== undefined);
  }

  /** The entity's own fields that decide whether a record is inside the rule. */
  get decidingFields(): string[] {
    return this.rule.map(([path]) => parsePath(this.entity.table, path).first.name);
  }

  /** A path into a record that the role cannot read has no value. */
  valueAt(record: Values, path: string): Json | undefined {
    let [samples, current] = [this.#samples, record];
    for (const { name } of parsePath(this.entity.table, path).relations) {
      const parent = this.#readableParent(samples, current, name);
      if (!parent) return undefined;
      [samples, current] = [parent.samples, parent.values];
    }
    return this.#samples.valueAt(record, path);
  }

  contains(record: Values): boolean {
    return this.rule.every((it) => meetsCondition(this.#samples, record, it));
  }

  /** Whether the role can read every record that these values refer to. */
  canReadReferences(values: Values): boolean {
    return Object.entries(this.entity.table.fields).every(
      ([name, { ref }]) =>
        !ref || values[name] === undefined || this.#readableParent(this.#samples, values, name),
    );
  }

  /** Returns a record inside the rule that meets a tool's conditions and has its key. */
  inside(where: readonly FixedCondition[], key: readonly FieldArgument[] = []): Sample | undefined {
    const found = this.#samples.all
      .flatMap((it) => this.#samples.adapt(it, [...this.rule, ...where]) ?? [])
      .filter(
        ({ values }) =>
          hasKey(values, key) && where.every((it) => meetsCondition(this, values, it)),
      );
    return found.find(({ values }) => this.canReadReferences(values)) ?? found[0];
  }

  /**
   * Returns, for each condition of the rule, a record that fails only that condition and can be
   * stored with the others.
   */
  outside(
    where: readonly FixedCondition[],
    key: readonly FieldArgument[] = [],
    storedWith?: readonly Sample[],
  ): ExcludedSample[] {
    const found: ExcludedSample[] = [];
    for (const failed of this.rule) {
      const others = storedWith ? [...storedWith, ...found.map((it) => it.sample)] : [];
      const sample = this.#samples.all
        .flatMap((it) => this.movedOutside(it, failed, where) ?? [])
        .find(
          (it) =>
            hasKey(it.values, key) && others.every((other) => this.#samples.canCoexist(it, other)),
        );
      if (sample) found.push({ path: failed[0], sample });
    }
    return found;
  }

  /** Returns the sample, changed so that it fails one condition of the rule and no other. */
  movedOutside(
    sample: Sample,
    failed: FixedCondition,
    where: readonly FixedCondition[] = [],
  ): Sample | undefined {
    const met = [...this.rule.filter((it) => it !== failed), ...where];
    return this.#samples.adapt(sample, met, failed);
  }

  #whereOf({ entity }: Samples): FixedCondition[] {
    const { where = [] } = entity.table.access?.[this.role] ?? {};
    return where.map(([path, operator, operand = null]) => [path, operator, operand]);
  }

  /** Chooses the claims that let the role reach a record, and the records that it refers to. */
  #chooseClaims(samples: Samples, record: Values): void {
    for (const [path, , operand] of this.#whereOf(samples)) {
      const [claim, [value]] = [claimNameOf(operand), itemsOf(samples.valueAt(record, path))];
      if (claim !== undefined && value !== undefined && !this.#claims.has(claim))
        this.#claims.set(claim, value);
    }
    for (const name of samples.parents.keys()) {
      const parent = samples.parentOf(record, name);
      if (parent) this.#chooseClaims(parent.samples, parent.values);
    }
  }

  #ruleOf(samples: Samples): FixedCondition[] {
    return this.#whereOf(samples).map((condition) => {
      const claim = claimNameOf(condition[2]);
      return claim === undefined
        ? condition
        : withClaimValue(samples.entity.table, condition, this.#claims.get(claim));
    });
  }

  #readableParent(samples: Samples, record: Values, name: string): ReturnType<Samples["parentOf"]> {
    const parent = samples.parentOf(record, name);
    const access = parent?.samples.entity.table.access;
    if (!parent || !access) return parent;
    const isReadable =
      access[this.role]?.can.includes("read") &&
      this.#ruleOf(parent.samples).every((it) => meetsCondition(parent.samples, parent.values, it));
    return isReadable ? parent : undefined;
  }
}

function hasKey(values: Values, key: readonly FieldArgument[]): boolean {
  return key.every(({ path }) => values[path] !== undefined);
}
