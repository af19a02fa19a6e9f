import type { Entity, EntityTable } from "../../model/model.js";
import { fieldOf, isDerived } from "../../model/paths.js";
import type { EntityResource } from "../../model/resources.js";
import { actionsOf, traitsOf } from "../../model/tools/kinds.js";
import type {
  AggregateTool,
  EntityTool,
  Filter,
  FixedCondition,
  SearchTool,
} from "../../model/tools/tool.js";
import { pathsShownBy } from "../../model/tools/usage.js";
import { UriPattern } from "../../runtime/resources/uri.js";
import { jsonLength } from "../../runtime/tools/truncate.js";
import { compare } from "../../runtime/values/compare.js";
import { isComparable } from "../../runtime/values/field.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { statistics } from "../../runtime/values/metrics.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import { shownPaths } from "../../surface/resources.js";
import { inputsFor } from "./assignments.js";
import { isPredictable } from "./evaluation.js";
import type { FamilyView } from "./family-view.js";
import { expectedMetrics } from "./metrics.js";
import { argumentsFrom } from "./record-arguments.js";
import { validValue } from "./sample-values.js";

/** One call, and what the properties in `columns` must be in its result. */
export interface Check {
  readonly title: string;
  readonly method: "record" | "records" | "resource" | "codeOf";
  /** A tool's arguments, or a resource's URI. */
  readonly given: Values | string;
  readonly columns?: readonly string[];
  readonly expected: Json | undefined;
}

/** The characters that a result needs beside its records. */
const overhead = 400;

/** Works out what one tool or resource must answer on the family's records. */
export class Checks {
  readonly #view: FamilyView;
  readonly #table: EntityTable;

  /** The entity may be a role's, so the whole one is looked up. */
  constructor(view: FamilyView, { name }: Entity) {
    const entity = view.family.server.entities.find((it) => it.name === name);
    if (!entity) throw new Error(`There is no entity ${name}`);
    this.#view = view;
    this.#table = entity.table;
  }

  ofTool(tool: EntityTool): Check[] {
    const { key, filters, writes } = traitsOf(tool);
    // An upsert creates a record that it does not find, so it has no `not_found` to test.
    if (writes) return actionsOf(tool).length > 1 ? [] : this.#refusals(tool);
    if (key.length > 0) return [...this.#lookups(tool), ...this.#refusals(tool)];
    const conditions = [...tool.where];
    const args: Values = {};
    for (const filter of filters.filter(({ field }) => !field.optional)) {
      const [operand] = this.#operands(filter, conditions).sort((a, b) => b.count - a.count);
      if (!operand) return [];
      conditions.push([filter.path, filter.operator, operand.value]);
      args[filter.name] = operand.value;
    }
    if ("columns" in tool) return this.#pages(tool, conditions, args);
    return "groups" in tool ? this.#groups(tool, conditions, args) : [];
  }

  ofResource(resource: EntityResource): Check[] {
    const { variables, key, returns, mimeType } = resource;
    const paths = shownPaths(resource);
    const [derived, [record]] = [this.#derived(paths), this.#matching([])];
    const values = variables.map(
      ({ path }) => record && this.#view.valueAt(this.#table, record, path),
    );
    if (mimeType !== "application/json" || derived.length === 0 || values.includes(undefined))
      return [];
    const conditions = variables.map(({ path }, at): FixedCondition => [
      path,
      "eq",
      values[at] ?? null,
    ]);
    const uri = new UriPattern(resource.uri).expand(
      Object.fromEntries(variables.map(({ name }, at) => [name, textOf(values[at] ?? null)])),
    );
    const records = this.#view.sorted(this.#table, this.#matching(conditions), undefined);
    const shown = this.#shown(records, derived, paths, returns !== undefined);
    const call = { title: "shows", method: "resource", given: uri } as const;
    return shown && record
      ? [{ ...call, ...shown, expected: key ? shown.expected[0] : shown.expected }]
      : [];
  }

  #lookups(tool: EntityTool): Check[] {
    const paths = pathsShownBy(tool).filter((path) => !fieldOf(tool.entity.table, path).hidden);
    const derived = this.#derived(paths);
    const { key } = traitsOf(tool);
    const compared = derived.length > 0 ? derived : this.#identity(paths);
    return this.#matching(tool.where)
      .filter((record) => key.every(({ path }) => record[path] !== undefined))
      .slice(0, 3)
      .flatMap((record): Check[] => {
        const shown = this.#shown([record], compared, paths, tool.returns !== undefined);
        const call = {
          title: "shows",
          method: "record",
          given: argumentsFrom(key, record),
        } as const;
        return shown ? [{ ...call, ...shown, expected: shown.expected[0] }] : [];
      });
  }

  /** A call with the key of a record that the tool, or the role, must not reach. */
  #refusals(tool: EntityTool): Check[] {
    const { key, inputFields } = traitsOf(tool);
    const reached = this.#matching(tool.where);
    const [record] = this.#view.family
      .recordsOf(this.#table)
      .map(({ values }) => values)
      .filter((it) => !reached.includes(it) && key.every(({ path }) => it[path] !== undefined));
    if (!record || key.length === 0 || traitsOf(tool).set.some((it) => "claim" in it)) return [];
    const own = argumentsFrom([...key, ...inputFields], record);
    if (inputFields.length > 0 && Object.keys(own).length === key.length) return [];
    const given = { ...own, ...inputsFor(tool, this.#view.family.samplesOf(this.#table)) };
    return [
      {
        title: "does not find a record outside its conditions",
        method: "codeOf",
        given,
        expected: "not_found",
      },
    ];
  }

  #pages(tool: SearchTool, conditions: readonly FixedCondition[], args: Values): Check[] {
    const { columns, sorts, returns } = tool;
    const [identity, derived] = [this.#identity(columns), this.#derived(columns)];
    const page = (
      title: string,
      paths: readonly string[],
      more: Values,
      where = conditions,
    ): Check[] => {
      const sort = more["sort"] === undefined ? sorts[0] : textOf(more["sort"]);
      if (sort !== undefined && !isPredictable(this.#table, sort.replace(/^-/, ""))) return [];
      const records = this.#view.sorted(this.#table, this.#matching(where), sort);
      const shown = this.#shown(records, paths, columns, returns !== undefined);
      return shown ? [{ title, method: "records", given: { ...args, ...more }, ...shown }] : [];
    };
    const comparedPaths = identity.length > 0 ? identity : derived;
    return [
      ...page("shows", [...identity, ...derived], {}),
      ...this.#filterCases(tool, conditions).flatMap(({ title, given, where }) =>
        page(title, comparedPaths, given, where),
      ),
      ...sorts
        .filter((sort) => this.#derived([sort.replace(/^-/, "")]).length > 0)
        .flatMap((sort) => page("sorts by", comparedPaths, { sort, limit: 1 })),
    ];
  }

  #groups(tool: AggregateTool, conditions: readonly FixedCondition[], args: Values): Check[] {
    const records = this.#matching(conditions);
    const rows = (title: string, more: Values, expected: Values[]): Check => ({
      title,
      method: "records",
      given: { ...args, ...more },
      expected,
    });
    const valuesAt = (path: string) =>
      records.flatMap((it) => this.#view.valuesAt(this.#table, it, path));
    const distinctAt = (path: string) => {
      const order = (a: Json, b: Json) => compare(fieldOf(tool.entity.table, path), a, b);
      const values = valuesAt(path).sort(order);
      const firsts = values.filter((it, at) => at === 0 || order(values[at - 1] ?? it, it) !== 0);
      return firsts.map((it) => ({
        [path]: it,
        count: values.filter((other) => order(it, other) === 0).length,
      }));
    };
    const groupsBy = (path: string) => {
      const empty = records.length - valuesAt(path).length;
      return [...distinctAt(path), ...(empty > 0 ? [{ count: empty }] : [])];
    };
    const predictable = (paths: readonly string[]) =>
      paths.filter((it) => isPredictable(this.#table, it));
    const [sorted] = tool.paging.length === 3 ? predictable(tool.groups) : [];
    return [
      rows("counts", {}, [{ count: records.length }]),
      ...this.#derived(tool.groups).map((path) =>
        rows("groups by", { group_by: [path] }, groupsBy(path)),
      ),
      ...this.#derived(tool.metricPaths).map((path) => {
        const values = expectedMetrics(fieldOf(tool.entity.table, path), valuesAt(path));
        const metrics = statistics.map((it) => `${it}_${path}`);
        const present = metrics.flatMap((it, at) =>
          values[at] === undefined ? [] : [[it, values[at]]],
        );
        return rows("measures", { metrics }, [Object.fromEntries(present)]);
      }),
      ...predictable(tool.distinctPaths).map((path) =>
        rows("counts distinct values", { metrics: [`distinct_${path}`] }, [
          { [`distinct_${path}`]: distinctAt(path).length },
        ]),
      ),
      ...this.#filterCases(tool, conditions).map(({ title, given, where }) =>
        rows(title, given, [{ count: this.#matching(where).length }]),
      ),
      ...(sorted === undefined
        ? []
        : [
            rows(
              "sorts by",
              { group_by: [sorted], sort: "-count", limit: 1 },
              groupsBy(sorted).sort((a, b) => b.count - a.count),
            ),
          ]),
    ];
  }

  /** Returns a value for each derived filter, if possible one that some records meet and some do not. */
  #filterCases(tool: EntityTool, conditions: readonly FixedCondition[]) {
    const all = this.#matching(conditions).length;
    return traitsOf(tool).filters.flatMap((filter) => {
      const { name, path, operator, field } = filter;
      if (!field.optional || this.#derived([path]).length === 0) return [];
      const operands = this.#operands(filter, conditions);
      const { value } = operands.find(({ count }) => count > 0 && count < all) ?? operands[0] ?? {};
      if (value === undefined) return [];
      const where: FixedCondition[] = [...conditions, [path, operator, value]];
      return [{ title: "filters by", given: { [name]: value }, where }];
    });
  }

  #operands({ path, operator, field }: Filter, conditions: readonly FixedCondition[]) {
    if (!isPredictable(this.#table, path)) return [];
    const whole = this.#view.whole;
    const values =
      operator === "missing"
        ? [true, false]
        : whole.records(this.#table).flatMap((it) => whole.valuesAt(this.#table, it, path));
    return values
      .map((it) => (operator === "in" ? [it] : it))
      .filter((it) => validValue(field, it, "arguments") !== undefined)
      .map((value) => ({
        value,
        count: this.#matching([...conditions, [path, operator, value]]).length,
      }));
  }

  #matching(conditions: readonly FixedCondition[]): Values[] {
    return this.#view
      .records(this.#table)
      .filter((it) => this.#view.matches(this.#table, it, conditions));
  }

  /** Returns the paths that are derived and whose values a test can know. */
  #derived(paths: readonly string[]): string[] {
    const table = this.#table;
    const columnOf = (path: string) => parsePath(table, path).toMany?.path ?? path;
    const unknown = paths.filter((path) => !isPredictable(table, path)).map(columnOf);
    return paths.filter((path) => isDerived(table, path) && !unknown.includes(columnOf(path)));
  }

  /** Returns the shown paths that tell records apart: the key, or else the plain stored values. */
  #identity(paths: readonly string[]): readonly string[] {
    const table = this.#table;
    if (table.key.length > 0 && table.key.every((it) => paths.includes(it))) return table.key;
    return paths.filter(
      (path) =>
        !isDerived(table, path) &&
        isComparable(fieldOf(table, path)) &&
        !fieldOf(table, path).hidden,
    );
  }

  /** Returns undefined if the result, which has `all` the paths, would be cut short. */
  #shown(
    records: readonly Values[],
    paths: readonly string[],
    all: readonly string[],
    isExplicit: boolean,
  ) {
    const [table, view] = [this.#table, this.#view];
    const known = all.filter((path) => isPredictable(table, path));
    const room = view.family.server.limits.resultChars - overhead;
    if (records.some((it) => jsonLength(view.shown(table, it, known, isExplicit)) > room))
      return undefined;
    return {
      columns: [...new Set(paths.map((path) => parsePath(table, path).toMany?.path ?? path))],
      expected: records.map((it) => view.shown(table, it, paths, isExplicit)),
    };
  }
}
