import { isDeepStrictEqual } from "node:util";
import type { Entity, SpecFields } from "../../model/model.js";
import { fieldOf } from "../../model/paths.js";
import type { FieldArgument, Tool } from "../../model/tools/tool.js";
import { mapFields } from "../../runtime/values/field.js";
import { asArgument } from "../../runtime/values/json-schema.js";
import type { Values } from "../../runtime/values/json.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal, objectLiteral, properties, stringLiteral } from "../text.js";
import { edgesOf } from "./boundaries.js";
import { compact } from "./compact.js";
import { ordering } from "./oracle.js";
import type { Sample, Samples } from "./samples.js";

/** A record that a test expects: a sample, with the values that the server chooses left open. */
export type Expected = Sample & { readonly open?: readonly string[] };

/** Writes the tests of one tool. It notes the names that they use, so that only those are declared. */
export class Suite {
  readonly file: SourceFile;
  readonly entity: Entity;
  readonly samples: Samples;
  /** The type of a record that can be saved. */
  readonly recordType: () => string;
  readonly #tool: Tool;
  readonly #used: Set<string>;
  readonly #declarations = new Set<string>();
  readonly #tests: string[] = [];

  constructor(
    tool: Tool,
    file: SourceFile,
    samples: Samples,
    used: Set<string>,
    recordType: () => string,
  ) {
    this.#tool = tool;
    this.entity = tool.entity;
    this.file = file;
    this.samples = samples;
    this.#used = used;
    this.recordType = recordType;
  }

  declare(statement: string): void {
    this.#declarations.add(statement);
  }

  test(title: string, ...statements: string[]): void {
    this.add(
      `${this.file.value("vitest", "test")}(${stringLiteral(title)}, async () => {\n${statements.join(";\n")};\n});`,
    );
  }

  add(statement: string): void {
    this.#tests.push(statement);
  }

  text(): string {
    const body = [[...this.#declarations].join("\n"), ...this.#tests].filter(Boolean).join("\n\n");
    return `describe(${stringLiteral(this.#tool.name)}, () => {\n${body}\n});`;
  }

  expect(actual: string, matcher: string, wanted: string): string {
    return `${this.file.value("vitest", "expect")}(${actual}).${matcher}(${wanted})`;
  }

  /** `await server.call("get_employee", { employee_id: 1 })` */
  ask(method: "call" | "failure" | "page" | "all" | "refused", args: object): string {
    return `await server.${method}(${stringLiteral(this.#tool.name)}, ${literal(args)})`;
  }

  fails(args: object, code: string): string {
    return this.expect(this.ask("failure", args), "toMatch", `/^${code}: /`);
  }

  save(...samples: Sample[]): string {
    return `await ${this.use("save")}(${samples.map((it) => this.record(it)).join(", ")})`;
  }

  /** Asserts that a call succeeds, and shows and stores `after` beside the `others`. */
  writes(args: object, after: Expected, others: readonly Expected[] = []): string[] {
    const compare = ordering(this.entity, undefined);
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
    const compare = ordering(this.entity, undefined);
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
  shown(record: string, paths = this.#tool.returns, name = "shown"): string {
    const { fields } = this.entity.table;
    const visible = paths ?? Object.keys(fields).filter((it) => !fields[it]?.hidden);
    const { hidden, sized } = masksOf(
      Object.fromEntries(visible.map((path) => [path, fieldOf(fields, path)])),
      "",
    );
    const cut = sized.filter((path) => !this.#tool.returns?.includes(path));
    const masks = { ...(hidden.length > 0 && { hidden }), ...(cut.length > 0 && { sized: cut }) };
    const hasMasks = Object.keys(masks).length > 0;
    if (
      !hasMasks &&
      Object.keys(fields).every((it) => visible.includes(it)) &&
      visible.every((it) => it in fields)
    )
      return record;
    const showing = this.file.runtime("testing/expectations", "showing");
    this.declare(
      `const ${name} = ${showing}(${literal(visible)}${hasMasks ? `, ${literal(masks)}` : ""});`,
    );
    return `${name}(${record})`;
  }

  /** Tests each limit of each argument, starting from a call that succeeds once `stored` is saved. */
  boundaries(valid: Values, stored: readonly Sample[] = []): void {
    const edges = this.#tool.arguments.flatMap(({ name, field }) =>
      edgesOf(field, name).map((edge) => ({ name, ...edge })),
    );
    const cases = (isAccepted: boolean) =>
      edges
        .filter((edge) => edge.isAccepted === isAccepted)
        .map(({ name, circumstance, value }) => compact([name, circumstance, value]));
    const accepts = cases(true);
    const options = {
      ...(accepts.length > 0 &&
        stored.length > 0 && {
          arrange: new Code(`() => ${this.save(...stored).replace("await ", "")}`),
        }),
      valid: new Code(literal(valid)),
      ...(accepts.length > 0 && { accepts }),
      refuses: cases(false),
    };
    const register = this.file.runtime("testing/boundaries", "testBoundaries");
    this.add(`${register}(server, ${stringLiteral(this.#tool.name)}, ${literal(options, 1)});`);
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
