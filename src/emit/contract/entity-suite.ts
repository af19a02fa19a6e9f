import { isDeepStrictEqual } from "node:util";
import type { Entity, SpecField } from "../../model/model.js";
import { actionsOf, traitsOf } from "../../model/tools/kinds.js";
import type { EntityTool, Tool } from "../../model/tools/tool.js";
import { isInteger } from "../../runtime/values/field.js";
import type { Values } from "../../runtime/values/json.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal, objectLiteral, properties } from "../text.js";
import { inputsFor } from "./assignments.js";
import { testCallShape } from "./call-shape.js";
import { comparatorFor, type SampleReader } from "./oracle.js";
import { type Projection, projectionCode } from "./projection.js";
import { isStorable, overlaps } from "./rule-oracle.js";
import type { SampleFile } from "./sample-file.js";
import { type Sample, Samples } from "./samples.js";
import { refusedByRules, Suite } from "./suite.js";

/**
 * A record that a test expects. The server chooses the `generated` fields, so only their type is
 * checked.
 */
export type ExpectedRecord = Sample & {
  readonly generated?: readonly string[];
  readonly isNew?: boolean;
  /** A rule would refuse the write that leads to it. */
  readonly isRefused?: boolean;
};

/** Spreads that an object literal starts with, and the values that they give it. */
export interface Spread {
  readonly members: readonly string[];
  readonly values: Values;
}

/** The state that all suites in one entity's test file share. */
export interface EntityTestContext {
  readonly file: SourceFile;
  readonly entity: Entity;
  readonly samples: Samples;
  /** Reads paths across references, with the caller's access. */
  readonly reader: SampleReader;
  /** The names that the tests use, so that only those are declared. */
  readonly used: Set<string>;
  /** The type of a record that can be saved. */
  readonly recordType: () => string;
  /** Code for the entity's repository. */
  readonly repository: string;
  readonly context: Context;
  readonly sampleFile: SampleFile;
  /** The results come from a query, which shows a picture as its size alone. */
  readonly isQuery?: boolean;
}

/** Writes tests that save and compare an entity's records. */
export class EntitySuite extends Suite {
  readonly entity: Entity;
  readonly samples: Samples;
  readonly recordType: () => string;
  readonly repository: string;
  readonly #used: Set<string>;
  readonly #projection: Projection;
  readonly #shared: EntityTestContext;
  /** The property in which an upsert says whether it made the record. */
  #createdFlag: string | undefined;

  constructor(
    shared: EntityTestContext,
    name: string,
    returns: readonly string[] | undefined,
    parent?: Suite,
  ) {
    super(shared.file, name, parent);
    this.entity = shared.entity;
    this.samples = shared.samples;
    this.recordType = shared.recordType;
    this.repository = shared.repository;
    this.#used = shared.used;
    this.#shared = shared;
    this.#projection = { ...shared, samples: shared.samples.all, returns };
  }

  /** Makes the calls as this tool takes them. */
  calling(tool: EntityTool): this {
    this.style = { isItem: tool.many !== undefined, inputs: inputsFor(tool, this.samples) };
    const { itemFields } = traitsOf(tool);
    if (actionsOf(tool).length > 1) this.#createdFlag = Object.keys(itemFields()).at(-1);
    return this;
  }

  get inputs(): Values {
    return this.style.inputs ?? {};
  }

  samplesOf(entity: Entity): Samples {
    return new Samples(this.samples.server, entity);
  }

  repositoryOf(entity: Entity): string {
    return `server.${this.#shared.context.repository(entity)}`;
  }

  /** Returns the statements that store these entities' samples and what they refer to, unless every test has them. */
  saveAncestorsOf(parents: readonly Samples[]): string[] {
    const stored = new Set(this.samples.ancestors.map(({ entity }) => entity));
    return parents
      .flatMap(({ entity }) => {
        const own = this.samplesOf(entity);
        return [...own.ancestors, own];
      })
      .filter(({ entity }) => !stored.has(entity) && stored.add(entity))
      .flatMap((it) => it.matching([]).map((sample) => this.saveOther(it, sample, "server.store")));
  }

  saveOther(samples: Samples, sample: Sample, store: string): string {
    return this.#shared.sampleFile.saveStatement(this.file, samples, sample, store);
  }

  /** Whether the store takes these records together. */
  canStore(records: readonly Sample[]): boolean {
    return records.every(
      ({ values }, at) =>
        isStorable(this.samples, values) &&
        records.slice(0, at).every((other) => !overlaps(this.samples, values, other.values)),
    );
  }

  save(...samples: Sample[]): string {
    if (!this.canStore(samples)) return refusedByRules;
    return `await ${this.use("save")}(${samples.map((it) => this.record(it)).join(", ")})`;
  }

  /**
   * Asserts that a call returns `after`, and that the store then holds exactly `after` and
   * `others`.
   */
  expectWrite(
    args: object,
    after: ExpectedRecord,
    others: readonly ExpectedRecord[] = [],
    start?: Spread,
  ): string[] {
    if (after.isRefused || !this.canStore([after, ...others])) return [refusedByRules];
    const [shown, flag] = [this.shown("record"), this.#createdFlag];
    const flagged =
      flag && objectLiteral([`...${shown}`, ...properties({ [flag]: after.isNew === true })]);
    const compare = comparatorFor(this.samples, undefined);
    const all = [after, ...others].sort((a, b) => compare(a.values, b.values));
    const listed = all.map((it) => (it === after ? "record" : this.record(it)));
    return [
      `const result = ${this.callCode("call", args)}`,
      `const record = ${this.record(after, start)}`,
      this.expect("result", "toEqual", flagged ?? shown),
      this.expect(`await ${this.use("stored")}()`, "toEqual", `[${listed.join(", ")}]`),
    ];
  }

  /** Returns code for the result of a delete. */
  deleted(sample: Sample): string {
    const shown = this.shown(this.record(sample));
    return this.style.isItem ? shown : `{ deleted: ${shown} }`;
  }

  /** Asserts that the store holds exactly these records, in key order. */
  expectStored(...records: Sample[]): string {
    const compare = comparatorFor(this.samples, undefined);
    const listed = records.sort((a, b) => compare(a.values, b.values)).map((it) => this.record(it));
    return this.expect(`await ${this.use("stored")}()`, "toEqual", `[${listed.join(", ")}]`);
  }

  use(name: string): string {
    this.#used.add(name);
    return name;
  }

  /**
   * Returns code such as `first` or `{ ...first, status: "open" }`. `start` replaces `...first`.
   */
  record({ name, original, values, generated = [] }: ExpectedRecord, start?: Spread): string {
    const { fields } = this.entity.table;
    const base = start?.values ?? original;
    const changed = Object.entries(fields).flatMap(([key, field]): [string, unknown][] => {
      if (generated.includes(key))
        return [[key, new Code(`expect.any(${isInteger(field) ? "Number" : "String"})`)]];
      return isDeepStrictEqual(values[key], base[key]) ? [] : [[key, values[key]]];
    });
    // Listing what a new record lacks would take a line for each optional field.
    const isMostlyNew = changed.some(
      ([key, value]) => value === undefined && isWritable(fields[key]),
    );
    if (!start && generated.length > 0 && isMostlyNew) {
      const whole = Object.entries({ ...values, ...Object.fromEntries(changed) });
      return literal(Object.fromEntries(whole.filter(([, value]) => value !== undefined)));
    }
    const spreads = start?.members ?? [`...${this.use(name)}`];
    return objectFrom([...spreads, ...properties(Object.fromEntries(changed))]).text;
  }

  /** Returns code such as `without(first, "id")`. The `names` are already code. */
  without({ name }: Sample, names: readonly string[]): string {
    if (names.length === 0) return this.use(name);
    return `${this.file.runtime("without", "testing")}(${[this.use(name), ...names].join(", ")})`;
  }

  /** Returns code for the fields of a record that the tool shows. */
  shown(record: string, paths = this.#projection.returns): string {
    return this.#declareShown(paths) ? `shown(${record})` : record;
  }

  /** Like `shown`, for each record of a list. */
  allShown(records: string, paths: readonly string[]): string {
    return this.#declareShown(paths) ? `${records}.map(shown)` : records;
  }

  /**
   * Like `shown`, for a call that asks for `paths`. `variable` holds them in the generated test.
   */
  shownWithFields(record: string, paths: readonly string[], variable: string): string {
    const projection = projectionCode(this.file, this.#projection, paths, variable);
    return projection ? `${projection}(${record})` : record;
  }

  #declareShown(paths: readonly string[] | undefined): boolean {
    const projection = projectionCode(this.file, this.#projection, paths);
    if (projection) this.declare(`const shown = ${projection};`);
    return projection !== undefined;
  }

  /**
   * Tests the argument limits and the confirmation. A call with `valid` must succeed once `stored`
   * is saved, if `allows` says that the rules let it.
   */
  testBoundaries(
    tool: Tool,
    valid: Values,
    stored: Sample[] = [],
    allows: (args: Values) => boolean = () => true,
  ): void {
    const saveStatements = stored.length > 0 ? [this.save(...stored)] : [];
    if (tool.confirm) {
      this.testOnEachClient(
        "changes nothing when the user declines",
        ...saveStatements,
        this.expect(this.callCode("declined", valid), "toMatch", "/^forbidden: /"),
        this.expectStored(...stored),
      );
    }
    testCallShape(tool, this, { ...valid, ...this.inputs }, stored, allows);
    const lists = traitsOf(tool).children.map(({ name }) => name);
    this.testLimits(tool.arguments, valid, {
      ...(stored.length > 0 && {
        arrange: () => `() => ${this.save(...stored).replace("await ", "")}`,
      }),
      // Children have a test of their own, as they need other records.
      allows: (args) => lists.every((name) => !(name in args)) && allows(args),
    });
  }
}

/** Returns an object literal. A single spread becomes just its expression. */
export function objectFrom(members: readonly string[]): Code {
  const [only = ""] = members;
  const isLoneSpread = members.length === 1 && only.startsWith("...");
  return new Code(isLoneSpread ? only.slice("...".length) : objectLiteral(members));
}

/** Whether the field is an argument of a write tool that does not list its own fields. */
export function isWritable(field: SpecField | undefined): boolean {
  return field !== undefined && !field.auto && !field.readOnly && !field.hidden;
}
