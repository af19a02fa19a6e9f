import { claimNameOf } from "../../model/access.js";
import type { FixedCondition } from "../../model/tools/tool.js";
import { View } from "../../runtime/tools/view.js";
import { isInstant } from "../../runtime/values/field.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { groupByRelation, parsePath, type ToMany } from "../../runtime/values/path-parser.js";
import { isInside, valueAt } from "../../runtime/values/paths.js";
import { defaultChildLimit, type Table } from "../../runtime/values/table.js";
import { entityOf } from "../links.js";
import { computedValue, type SampleRow } from "./evaluation.js";
import type { Family } from "./family.js";
import { comparatorFor, itemsOf, meetsCondition, type SampleReader } from "./oracle.js";
import { periodOf } from "./periods.js";
import { withClaimValue } from "./roles/scope.js";

/** The family's records as one role sees them, worked out from the spec alone. */
export class FamilyView {
  readonly family: Family;
  readonly role: string | undefined;
  /** The claims that put the first records inside the role's rules. It grows as tables are read. */
  readonly claims: Values = {};
  /** The same records without a role. */
  readonly whole: FamilyView;
  readonly #visible = new Map<Table, Values[]>();

  constructor(family: Family, role?: string) {
    this.family = family;
    this.role = role;
    this.whole = role === undefined ? this : new FamilyView(family);
  }

  records(table: Table): Values[] {
    const known = this.#visible.get(table);
    if (known) return known;
    const all = this.family.recordsOf(table).map(({ values }) => values);
    const rule = this.#ruleOn(table, all);
    const visible = all.filter((it) => rule && this.whole.matches(table, it, rule));
    this.#visible.set(table, visible);
    return visible;
  }

  sorted(table: Table, records: readonly Values[], sort: string | undefined): Values[] {
    return [...records].sort(comparatorFor(this.#readerOf(table), sort));
  }

  /** Conditions through one relation must hold for the same child. */
  matches(table: Table, record: Values, conditions: readonly FixedCondition[]): boolean {
    const own = conditions.filter(([path]) => !parsePath(table, path).toMany);
    const relations = groupByRelation(
      table,
      conditions.map(([path]) => path),
    );
    return (
      own.every((it) => meetsCondition(this.#readerOf(table), record, it)) &&
      relations.every(({ toMany }) => {
        const children = this.#children(table, record, toMany) ?? [];
        const inside = conditions.flatMap(([path, ...test]): FixedCondition[] =>
          isInside(path, toMany.path) ? [[path.slice(toMany.path.length + 1), ...test]] : [],
        );
        return (
          conditions.every(
            ([path, , isMissing]) => path !== toMany.path || isMissing === (children.length === 0),
          ) &&
          (inside.length === 0 || children.some((it) => this.matches(toMany.target, it, inside)))
        );
      })
    );
  }

  /** Returns the value at a path that does not lead to many records. */
  valueAt(table: Table, record: Values, path: string): Json | undefined {
    const {
      relations: [step],
      column,
      bucket,
    } = parsePath(table, path);
    const { timeZone } = this.family.server;
    if (step) {
      const parent = this.#referred(step.target, record[step.name]);
      return parent && this.valueAt(step.target, parent, path.slice(step.path.length + 1));
    }
    if (bucket) {
      const time = this.valueAt(table, record, bucket.path);
      const zone = isInstant(parsePath(table, bucket.path).field) ? timeZone : undefined;
      return time === undefined ? undefined : periodOf(textOf(time), bucket.unit, zone);
    }
    return column.field.computed
      ? computedValue(column.field, this.#rowOf(table, record), timeZone)
      : valueAt(record, path);
  }

  /** Returns the values at any path: one of the record, or one of each child. */
  valuesAt(table: Table, record: Values, path: string): Json[] {
    const { toMany } = parsePath(table, path);
    if (!toMany) return itemsOf(this.valueAt(table, record, path));
    const { target, rest } = toMany;
    const children = this.#children(table, record, toMany) ?? [];
    return rest === undefined ? [] : children.flatMap((it) => this.valuesAt(target, it, rest));
  }

  /** Returns these paths of a record as the store reads them. */
  read(table: Table, record: Values, paths: readonly string[]): Values {
    const single = paths.filter((path) => !parsePath(table, path).toMany);
    const lists = groupByRelation(table, paths).map(({ toMany, paths: columns }) => {
      const children = this.#children(table, record, toMany);
      const items = children
        ?.slice(0, toMany.relation.limit ?? defaultChildLimit)
        .map((it) => this.read(toMany.target, it, columns));
      return [toMany.path, children && { columns, items, total: children.length }];
    });
    const values = single.map((path) => [path, this.valueAt(table, record, path)]);
    return Object.fromEntries([...values, ...lists].filter(([, value]) => value !== undefined));
  }

  /** The same as a result shows them, with children as `items`. */
  shown(table: Table, record: Values, paths: readonly string[], isExplicit: boolean): Values {
    const view = new View(table, paths, { format: "objects", isExplicit });
    return view.show(this.read(table, record, paths));
  }

  #readerOf(table: Table): SampleReader {
    const entity = entityOf(this.family.server, table);
    return { entity, valueAt: (record, path) => this.valueAt(table, record, path) };
  }

  #referred(table: Table, key: Json | undefined): Values | undefined {
    return key === undefined
      ? undefined
      : this.records(table).find((it) => it[table.key.join()] === key);
  }

  /** Returns undefined if the reference that leads to the relation is empty. */
  #children(table: Table, record: Values, toMany: ToMany): Values[] | undefined {
    const key = this.valueAt(table, record, toMany.keyPath);
    if (key === undefined) return undefined;
    const {
      target,
      relation: { by, link, where = [], sort },
    } = toMany;
    const referring = this.records(link?.table() ?? target).filter((it) => it[by] === key);
    const children = link
      ? referring.map((it) => this.#referred(target, it[link.to])).filter((it) => it !== undefined)
      : referring;
    const conditions = where.map(([path, operator, value = null]): FixedCondition => [
      path,
      operator,
      value,
    ]);
    const matching = [...new Set(children)].filter((it) => this.matches(target, it, conditions));
    return this.sorted(target, matching, sort);
  }

  #rowOf(table: Table, record: Values): SampleRow {
    return {
      read: (path) => ({
        field: parsePath(table, path).field,
        value: this.valueAt(table, record, path),
      }),
      childRows: (paths) => {
        const own = this.#rowOf(table, record);
        const [group] = groupByRelation(table, paths);
        if (!group) return [own];
        const { path: relation, target } = group.toMany;
        return (this.#children(table, record, group.toMany) ?? [])
          .flatMap((child) => this.#rowOf(target, child).childRows(group.paths))
          .map((inner) => ({
            ...own,
            read: (path) =>
              path === relation
                ? { field: { type: "json" }, value: true }
                : isInside(path, relation)
                  ? inner.read(path.slice(relation.length + 1))
                  : own.read(path),
          }));
      },
    };
  }

  /** Returns the role's `where` with its claims filled in, or undefined if the role cannot read. */
  #ruleOn(table: Table, records: readonly Values[]): FixedCondition[] | undefined {
    if (this.role === undefined || !table.access) return [];
    const grant = table.access[this.role];
    if (!grant?.can.includes("read")) return undefined;
    return (grant.where ?? []).map(([path, operator, operand = null]): FixedCondition => {
      const claim = claimNameOf(operand);
      if (claim === undefined) return [path, operator, operand];
      const [first] = records.flatMap((it) => this.whole.valuesAt(table, it, path));
      this.claims[claim] ??= first;
      return withClaimValue(table, [path, operator, operand], this.claims[claim]);
    });
  }
}
