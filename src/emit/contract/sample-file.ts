import { isDeepStrictEqual } from "node:util";
import type { Entity } from "../../model/model.js";
import { capitalised } from "../../surface/wording.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal, objectLiteral, properties, stringLiteral } from "../text.js";
import type { Sample, Samples } from "./samples.js";

/** Writes `test/samples.ts`, which declares each sample record that the tests use. */
export class SampleFile {
  readonly #context: Context;
  readonly #used = new Map<Entity, { readonly all: readonly Sample[]; names: Set<string> }>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Imports the object that holds these samples of an entity, and returns its name. */
  importInto(file: SourceFile, { entity, all }: Samples, used: readonly Sample[]): string {
    const entry = this.#used.get(entity) ?? { all, names: new Set() };
    this.#used.set(entity, entry);
    for (const { name } of used) entry.names.add(name);
    return file.value(this.#context.path("test/samples.js"), this.#nameOf(entity));
  }

  /** Returns the statements that store the records which an entity's samples refer to. */
  saveAncestorStatements(file: SourceFile, samples: Samples, store: string): string[] {
    return samples.ancestors.flatMap((parents) => {
      const records = parents.matching([]);
      if (records.length < parents.all.length)
        return records.map((it) => this.saveStatement(file, parents, it, store));
      const all = `Object.values(${this.importInto(file, parents, records)})`;
      return `for (const record of ${all}) await ${this.#creator(parents, store)}(record)`;
    });
  }

  /** Returns the statement that stores one record. */
  saveStatement(file: SourceFile, samples: Samples, sample: Sample, store: string): string {
    const { name, original, values } = sample;
    const source = `${this.importInto(file, samples, [sample])}.${name}`;
    const changes = Object.keys(samples.entity.table.fields)
      .filter((field) => !isDeepStrictEqual(values[field], original[field]))
      .flatMap((field) => properties({ [field]: values[field] }));
    const record = changes.length > 0 ? objectLiteral([`...${source}`, ...changes]) : source;
    return `await ${this.#creator(samples, store)}(${record})`;
  }

  /** Call it after all tests have been written. It returns no file if none used a sample. */
  files(): SourceFile[] {
    const context = this.#context;
    const file = context.file("test/samples.ts");
    for (const entity of context.server.entities) {
      const used = this.#used.get(entity);
      if (!used) continue;
      const samples = used.all.filter(({ name }) => used.names.has(name));
      const names = samples.map(({ name }) => stringLiteral(name)).join(" | ");
      const row = file.type(context.path("index.js"), context.symbols.entity(entity).newRow);
      file.addConstant({
        name: this.#nameOf(entity),
        type: `Record<${names}, ${file.runtimeType("Given")}<${row}>>`,
        value: literal(Object.fromEntries(samples.map((it) => [it.name, it.original])), 2),
        isExported: true,
      });
    }
    return this.#used.size > 0 ? [file] : [];
  }

  #creator({ entity }: Samples, store: string): string {
    return `${store}.${this.#context.symbols.entity(entity).repository}.create`;
  }

  #nameOf(entity: Entity): string {
    const { repository } = this.#context.symbols.entity(entity);
    return `sample${capitalised(repository)}`;
  }
}
