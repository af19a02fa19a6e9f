import { claimNameOf } from "../../model/access.js";
import type { Entity, EntityTable, Server } from "../../model/model.js";
import { isDerived } from "../../model/paths.js";
import { isReachable } from "../../model/references.js";
import type { FixedCondition } from "../../model/tools/tool.js";
import { dependenciesOf } from "../../runtime/values/dependencies.js";
import { mapFields } from "../../runtime/values/field.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import type { Table } from "../../runtime/values/table.js";
import { entityOf } from "../links.js";
import { isStorable } from "./rule-oracle.js";
import { type Sample, Samples } from "./samples.js";

/**
 * The parent that each of four samples refers to, for the first reference of an entity, its second
 * and so on. One parent gets several children and one none, and no two references agree.
 */
const parentIndexes = [
  [0, 0, 1, 0],
  [0, 1, 1, 2],
  [1, 0, 2, 1],
];

/** The same for a reference to the entity itself, which can only point at an earlier record. */
const selfParentIndexes = [undefined, 0, 0, 1];

/** Sample records of all entities that refer to each other, for tests of what is derived from them. */
export class Family {
  readonly server: Server;
  readonly #samples = new Map<Entity, Samples>();
  /** An entity is added after those that it refers to. */
  readonly #records = new Map<Table, readonly Sample[]>();

  constructor(server: Server) {
    this.server = server;
  }

  samplesOf(table: Table): Samples {
    const entity = entityOf(this.server, table);
    return this.#samples.get(entity) ?? new Samples(this.server, entity, this.#samples);
  }

  recordsOf(table: Table): readonly Sample[] {
    const records = this.#records.get(table) ?? this.#arranged(entityOf(this.server, table).table);
    this.#records.set(table, records);
    return records;
  }

  /** Returns the tables that must be filled to read these paths as any role, in the order to fill them. */
  tablesFor(start: Table, paths: readonly string[]): Table[] {
    const needed = new Set([start, ...tablesBehind(start, paths)]);
    for (const table of needed) {
      const rules = Object.values(table.access ?? {}).flatMap(({ where = [] }) => where);
      for (const it of tablesBehind(
        table,
        rules.map(([path]) => path),
      ))
        needed.add(it);
      for (const [name, { ref }] of Object.entries(table.fields))
        if (ref && this.recordsOf(table).some(({ values }) => values[name] !== undefined))
          needed.add(ref.table());
    }
    for (const table of needed) this.recordsOf(table);
    return [...this.#records.keys()].filter((table) => needed.has(table));
  }

  #arranged(table: EntityTable): Sample[] {
    const samples = this.samplesOf(table);
    const references = Object.keys(table.fields).filter((name) => table.fields[name]?.ref);
    const wanted = this.#conditionsOn(table);
    const kept: Sample[] = [];
    for (const [index, given] of samples.all.entries()) {
      // Most records meet the spec's conditions, so that a narrowed list is neither empty nor whole.
      const sample = wanted.reduce(
        (it, condition) => (index === 2 ? it : (samples.adapt(it, [condition]) ?? it)),
        given,
      );
      const values = mapFields(table.fields, ({ ref, optional }, name) => {
        if (!ref) return sample.values[name];
        const target = ref.table();
        const isLeftOut = optional && target !== table && isReachable(target, table, false);
        if (isLeftOut || (optional && given.name === "sparse" && target !== table))
          return undefined;
        const parents = target === table ? kept : this.recordsOf(target);
        const indexes =
          target === table
            ? selfParentIndexes
            : parentIndexes[references.indexOf(name) % parentIndexes.length];
        const at = indexes?.[index];
        return at === undefined
          ? undefined
          : parents[at % parents.length]?.values[target.key.join()];
      });
      const record = { ...sample, values };
      if (isStorable(samples, values) && kept.every((other) => samples.canCoexist(record, other)))
        kept.push(record);
    }
    return kept;
  }

  /** Returns the fixed conditions of the whole spec that end in one of a table's own stored values. */
  #conditionsOn(target: EntityTable): FixedCondition[] {
    const { entities, tools } = this.server;
    const all = [
      ...tools.flatMap((tool) =>
        tool.entity ? [{ table: tool.entity.table, where: tool.where }] : [],
      ),
      ...entities.flatMap(({ table }) => [
        ...Object.values(table.access ?? {}).map(({ where = [] }) => ({ table, where })),
        ...Object.values(table.relations ?? {}).map((it) => ({
          table: it.table(),
          where: it.where ?? [],
        })),
      ]),
    ];
    return all.flatMap(({ table, where }) =>
      where.flatMap(([path, operator, value]): FixedCondition[] => {
        const { table: end, localPath, column } = parsePath(table, path);
        const isOwn = end === target && !isDerived(target, localPath) && !column.field.ref;
        const isFixed = value !== undefined && claimNameOf(value) === undefined;
        return isOwn && isFixed ? [[localPath, operator, value]] : [];
      }),
    );
  }
}

function tablesBehind(start: Table, paths: readonly string[]): Table[] {
  return paths.flatMap((path) => dependenciesOf(start, path)).map(({ table }) => table);
}
