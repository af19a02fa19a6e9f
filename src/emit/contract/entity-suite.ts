import { isDeepStrictEqual } from "node:util";
import type { Entity, SpecFields } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import type { FieldArgument, Tool } from "../../model/tools/tool.js";
import { mapFields } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import { textOf, type Values } from "../../runtime/values/json.js";
import { stepsAlong } from "../../runtime/values/paths.js";
import { linkedPaths } from "../links.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal, objectLiteral, properties } from "../text.js";
import { ordering } from "./oracle.js";
import type { Sample, Samples } from "./samples.js";
import { Suite } from "./suite.js";

/** A record that a test expects: a sample, with the values that the server chooses left open. */
export type Expected = Sample & { readonly open?: readonly string[] };

/** What the suites of one entity's test file have in common. */
export interface Shared {
  readonly file: SourceFile;
  readonly entity: Entity;
  readonly samples: Samples;
  /** The names that the tests use, so that only those are declared. */
  readonly used: Set<string>;
  /** The type of a record that can be saved. */
  readonly recordType: () => string;
  /** The entity's repository. */
  readonly records: string;
}

/** Writes tests that save and compare an entity's records. */
export class EntitySuite extends Suite {
  readonly entity: Entity;
  readonly samples: Samples;
  readonly recordType: () => string;
  readonly records: string;
  readonly #used: Set<string>;
  readonly #returns: readonly string[] | undefined;

  constructor(shared: Shared, name: string, returns: readonly string[] | undefined) {
    super(shared.file, name);
    this.entity = shared.entity;
    this.samples = shared.samples;
    this.recordType = shared.recordType;
    this.records = shared.records;
    this.#used = shared.used;
    this.#returns = returns;
  }

  save(...samples: Sample[]): string {
    return `await ${this.use("save")}(${samples.map((it) => this.record(it)).join(", ")})`;
  }

  /** Asserts that a call succeeds, and shows and stores `after` beside the `others`. */
  writes(args: object, after: Expected, others: readonly Expected[] = []): string[] {
    const compare = ordering(this.samples, undefined);
    const all = [after, ...others].sort((a, b) => compare(a.values, b.values));
    const listed = all.map((it) => (it === after ? "record" : this.record(it)));
    return [
      `const result = ${this.ask("call", args)}`,
      `const record = ${this.record(after)}`,
      this.expect("result", "toEqual", this.shown("record")),
      this.expect(`await ${this.use("stored")}()`, "toEqual", `[${listed.join(", ")}]`),
    ];
  }

  /** Asserts all that the store holds, in the order of the key. */
  holds(...records: Sample[]): string {
    const compare = ordering(this.samples, undefined);
    const listed = records.sort((a, b) => compare(a.values, b.values)).map((it) => this.record(it));
    return this.expect(`await ${this.use("stored")}()`, "toEqual", `[${listed.join(", ")}]`);
  }

  use(name: string): string {
    this.#used.add(name);
    return name;
  }

  /** `first`, or `{ ...first, status: "open" }`. */
  record({ name, original, values, open = [] }: Expected): string {
    const changed = Object.entries(this.entity.table.fields).flatMap(
      ([field, { type }]): [string, unknown][] => {
        if (open.includes(field))
          return [[field, new Code(`expect.any(${type === "integer" ? "Number" : "String"})`)]];
        return isDeepStrictEqual(values[field], original[field]) ? [] : [[field, values[field]]];
      },
    );
    if (changed.length === 0) return this.use(name);
    const members = properties(Object.fromEntries(changed));
    const isMostlyNew = open.length > 0 && changed.some(([, value]) => value === undefined);
    if (!isMostlyNew) return objectLiteral([`...${this.use(name)}`, ...members]);
    const whole = Object.entries({ ...values, ...Object.fromEntries(changed) });
    return literal(Object.fromEntries(whole.filter(([, value]) => value !== undefined)));
  }

  /** What the tool shows of a record. */
  shown(record: string, paths = this.#returns, name = "shown"): string {
    const { fields } = this.entity.table;
    const visible = paths ?? Object.keys(fields).filter((it) => !fields[it]?.hidden);
    const { hidden, sized } = masksOf(
      Object.fromEntries(visible.map((path) => [path, fieldOf(fields, path)])),
      "",
    );
    const cut = sized.filter((path) => !this.#returns?.includes(path));
    const linked = linkedPaths(this.entity, visible).map((path) => {
      const name = stepsAlong(fields, path)[0]?.name ?? path;
      const values = this.samples.all.flatMap((it) =>
        it.values[name] === undefined
          ? []
          : [[textOf(it.values[name]), this.samples.valueAt(it.values, path)]],
      );
      return [path, { by: name, values: Object.fromEntries(values) }];
    });
    const masks = {
      ...(linked.length > 0 && { linked: Object.fromEntries(linked) }),
      ...(hidden.length > 0 && { hidden }),
      ...(cut.length > 0 && { sized: cut }),
    };
    const hasMasks = Object.keys(masks).length > 0;
    if (
      !hasMasks &&
      Object.keys(fields).every((it) => visible.includes(it)) &&
      visible.every((it) => it in fields)
    )
      return record;
    const showing = this.file.runtime("showing", "testing");
    this.declare(
      `const ${name} = ${showing}(${literal(visible)}${hasMasks ? `, ${literal(masks)}` : ""});`,
    );
    return `${name}(${record})`;
  }

  /** Tests the limits and the confirmation, from a call that succeeds once `stored` is saved. */
  boundaries(tool: Tool, valid: Values, stored: Sample[] = []): void {
    const saving = stored.length > 0 ? [this.save(...stored)] : [];
    if (tool.confirm) {
      this.testOnEachClient(
        "changes nothing when the person declines",
        ...saving,
        this.expect(this.ask("declined", valid), "toMatch", "/^forbidden: /"),
        this.holds(...stored),
      );
    }
    this.testLimits(
      tool.arguments,
      valid,
      stored.length > 0
        ? { arrange: () => `() => ${this.save(...stored).replace("await ", "")}` }
        : {},
    );
  }
}

function masksOf(fields: SpecFields, prefix: string): { hidden: string[]; sized: string[] } {
  const masks = Object.entries(fields).map(([name, { hidden, type, fields: parts = {} }]) => {
    if (hidden) return { hidden: [prefix + name], sized: [] };
    return type === "bytes"
      ? { hidden: [], sized: [prefix + name] }
      : masksOf(parts, `${prefix}${name}.`);
  });
  return { hidden: masks.flatMap((it) => it.hidden), sized: masks.flatMap((it) => it.sized) };
}

/** A record's values as a caller sends them. */
export function argumentsFrom(given: readonly FieldArgument[], record: Values): Values {
  return mapFields(Object.fromEntries(given.map((it) => [it.name, it])), ({ field, path }) => {
    const value = record[path];
    return value === undefined ? undefined : asArgument(field, value);
  });
}
