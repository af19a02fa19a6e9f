import { isDeepStrictEqual } from "node:util";
import { code } from "../../diagnostics/diagnostic.js";
import type { Entity, RoleView } from "../../model/model.js";
import { isDerived } from "../../model/paths.js";
import { toolsOfKind } from "../../model/tools/kinds.js";
import { pathsQueriedBy, pathsShownBy } from "../../model/tools/usage.js";
import { DataError } from "../../runtime/sql/data-error.js";
import { mapFields } from "../../runtime/values/field.js";
import { isValues, type Json } from "../../runtime/values/json.js";
import type { Table } from "../../runtime/values/table.js";
import type { Problems } from "../../spec/problems.js";
import { shownPaths } from "../../surface/resources.js";
import type { Context } from "../context.js";
import { entityOf } from "../links.js";
import type { SourceFile } from "../source-file.js";
import { callWith, Code, literal } from "../text.js";
import { type Check, Checks } from "./derived-checks.js";
import { isPredictable } from "./evaluation.js";
import { FamilyView } from "./family-view.js";
import { Family } from "./family.js";
import type { SampleFile } from "./sample-file.js";
import { hasSamples } from "./samples.js";
import { hasDerivedRule } from "./stored-only.js";
import { addSuites, Suite } from "./suite.js";

/** A tool or a resource. */
interface Subject {
  readonly name: string;
  readonly title: string;
  readonly entity: Entity;
  readonly roles: readonly string[] | undefined;
  /** The paths that it reads, and those among them that decide which records it reaches. */
  readonly paths: readonly string[];
  readonly conditions: readonly string[];
  readonly countsDistinct: boolean;
  readonly hasMany?: boolean;
  readonly checks: (from: Checks) => Check[];
}

function subjectsOf({ tools, resources }: RoleView): Subject[] {
  const ofTools = tools.flatMap((tool): Subject[] => {
    if (!tool.entity) return [];
    const { name, entity, roles } = tool;
    const conditions = tool.where.map(([path]) => path);
    const paths = [...pathsShownBy(tool), ...pathsQueriedBy(tool), ...conditions];
    const countsDistinct = toolsOfKind([tool], "aggregate").some(
      (it) => it.distinctPaths.length > 0,
    );
    return [
      {
        name,
        title: name,
        entity,
        roles,
        paths,
        conditions,
        countsDistinct,
        hasMany: tool.many !== undefined,
        checks: (it) => it.ofTool(tool),
      },
    ];
  });
  const ofResources = resources.flatMap((resource): Subject[] => {
    if (!resource.entity) return [];
    const { name, entity, roles } = resource;
    const own = {
      title: `resource ${name}`,
      paths: shownPaths(resource),
      conditions: [],
      countsDistinct: false,
    };
    return [{ name, entity, roles, ...own, checks: (it) => it.ofResource(resource) }];
  });
  return [...ofTools, ...ofResources];
}

/** Tests children, filters through them, computed values and periods, on records that refer to each other. */
export function derivedTests(
  context: Context,
  sampleFile: SampleFile,
  problems: Problems,
): SourceFile[] {
  const { server } = context;
  const file = context.file("test/server.relations.test.ts");
  const family = new Family(server);
  const filled = new Set<Table>();
  const views = [...server.views].map(([role, view]) => ({ role, subjects: subjectsOf(view) }));
  const saverOf = (table: Table) => context.symbols.entity(entityOf(server, table)).repository;

  function suiteOf(subject: Subject): Suite | undefined {
    const { entity, paths, conditions } = subject;
    const { table } = entity;
    const usesDerived = subject.countsDistinct || paths.some((path) => isDerived(table, path));
    const roles = views.filter(
      ({ role }) => usesDerived || hasDerivedRule(family.samplesOf(table), role),
    );
    if (!usesDerived && roles.length === 0) return undefined;
    if (!conditions.every((path) => isPredictable(table, path))) return undefined;
    const tables = family.tablesFor(table, paths);
    if (!tables.every((it) => hasSamples(entityOf(server, it).table.fields, problems)))
      return undefined;

    const suite = new Suite(file, subject.title);
    const all = subject.checks(new Checks(new FamilyView(family), entity));
    for (const title of new Set(usesDerived ? all.map((it) => it.title) : [])) {
      const checks = all.filter((it) => it.title === title);
      suite.test(titleOf(title, checks), ...checks.map((it) => assertion(suite, subject, it)));
    }
    for (const { role, subjects } of roles) {
      const own = subjects.find(
        (it) => it.title === subject.title && (it.roles?.includes(role) ?? true),
      );
      const isKnown = tables.every(
        (it) => it.access?.[role]?.where?.every(([path]) => isPredictable(it, path)) ?? true,
      );
      if (!own || !isKnown) continue;
      const view = new FamilyView(family, role);
      // Only what the role's rules change is tested again.
      const checks = own
        .checks(new Checks(view, entity))
        .filter((it) => !all.some((other) => isDeepStrictEqual(it, other)));
      if (checks.length > 0)
        suite.test(
          `follows the rules of ${role}`,
          `await ${callWith(
            "server.actAs",
            [role],
            mapFields(view.claims, (it) => it),
          )}`,
          ...checks.map((it) => assertion(suite, subject, it)),
        );
    }
    if (suite.isEmpty) return undefined;
    for (const it of tables) filled.add(it);
    suite.beforeEach(callWith("save", tables.map(saverOf)));
    return suite;
  }

  const suites = subjectsOf(server).flatMap((subject) => {
    try {
      return suiteOf(subject) ?? [];
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      const message = `a computed field that ${code(subject.name)} reads fails on the contract tests' sample records`;
      problems.report(
        "needs-example",
        subject.entity.place.key,
        message,
        "give the fields that it reads an `example`, or limits",
      );
      return [];
    }
  });
  if (suites.length === 0) return [];
  const savers = [...filled].map((table) => {
    const samples = family.samplesOf(table);
    const statements = family
      .recordsOf(table)
      .map((it) => sampleFile.saveStatement(file, samples, it, "server.store"));
    return [saverOf(table), new Code(`async () => {\n${statements.join(";\n")};\n}`)];
  });
  const helpers = [
    `const savers = ${literal(Object.fromEntries(savers), 1)};`,
    "const save = async (...names: (keyof typeof savers)[]) => {\nfor (const name of names) await savers[name]();\n};",
  ];
  addSuites(context, file, suites, { helpers });
  return [file];
}

function titleOf(title: string, [first]: readonly Check[]): string {
  if (title === "shows") return `shows ${first?.columns?.join(", ")}`;
  return / by$|^measures$/.test(title) ? `${title} what is derived` : title;
}

function assertion(
  suite: Suite,
  { name, hasMany }: Subject,
  { method, given, columns, expected }: Check,
): string {
  const call = callWith(`await server.${hasMany ? "oneItem." : ""}${method}`, [
    ...(typeof given === "string" ? [given] : [name, given]),
    ...(columns ? [columns] : []),
  ]);
  return suite.expect(call, "toEqual", literal(approximated(expected)));
}

/** Engines may differ in the last digits of a computed float. */
function approximated(value: Json | undefined): unknown {
  if (typeof value === "number" && String(value).length > 14)
    return new Code(
      `expect.closeTo(${value}, ${Math.min(10, 10 - Math.ceil(Math.log10(Math.abs(value))))})`,
    );
  if (Array.isArray(value)) return value.map(approximated);
  return isValues(value) ? mapFields(value, approximated) : value;
}
