import type { Entity } from "../../model/model.js";
import { toolsOfKind } from "../../model/tools/kinds.js";
import { tablesOf } from "../../model/tools/tables.js";
import type { DescribeTool, ExploreTool, Tool } from "../../model/tools/tool.js";
import { sqlName } from "../../runtime/explore/schema-text.js";
import { isOpaque, schemaOf } from "../../runtime/sql/schema.js";
import { isDotted } from "../../runtime/values/paths.js";
import { literal, stringLiteral } from "../text.js";
import { EntitySuite, type EntityTestContext } from "./entity-suite.js";
import { testExamples } from "./examples.js";
import { comparatorFor } from "./oracle.js";
import { withoutClaims } from "./roles/reads.js";
import type { RoleScope } from "./roles/scope.js";
import type { Suite } from "./suite.js";

/** The file of each entity tests what the tool reads of it. */
export function testExplore(tool: ExploreTool, suite: Suite): void {
  const table = sqlName(tool.entities[0]?.plural ?? "");
  const result = literal({ columns: ["count"], rows: [[0]] });
  suite.testOnEachClient(
    "answers a query",
    suite.expect(
      suite.callCode("call", { sql: `select count(*) from ${table}` }),
      "toEqual",
      result,
    ),
  );
  suite.test(
    "refuses a write, a second statement and the database's catalog",
    ...[
      `delete from ${table}`,
      "select 1; select 2",
      "select * from information_schema.tables",
    ].map((sql) => suite.expectFailure({ sql }, "invalid_input")),
  );
  testExamples(tool, suite);
}

export function testDescribe({ explore }: DescribeTool, suite: Suite): void {
  const name = explore.entities[0]?.plural ?? "";
  const line = `expect.stringContaining(${stringLiteral(sqlName(name))})`;
  suite.testOnEachClient(
    "describes a table",
    suite.expect(suite.callCode("call", { tables: [name] }), "toEqual", `{ schema: ${line} }`),
  );
  suite.test(
    "refuses an unknown table",
    suite.expectFailure({ tables: ["no such table"] }, "invalid_input"),
  );
}

export function explorersOf(entity: Entity, tools: readonly Tool[]): ExploreTool[] {
  return toolsOfKind(tools, "explore").filter(({ entities }) => entities.includes(entity));
}

/** Returns a query for every field. It names them only where `*` would take an object apart. */
function selectAll(entity: Entity): { sql: string; paths: string[] | undefined } {
  const columns = schemaOf(tablesOf([entity])).flatMap((it) => it.columns);
  const isWhole = columns.every(({ name, isPart }) => isPart || !isDotted(name));
  const paths = isWhole
    ? undefined
    : columns.flatMap((it) => (isOpaque(it.field) ? [] : [it.name]));
  const list = paths?.map((it) => (isDotted(it) ? `${sqlName(it)} as "${it}"` : sqlName(it)));
  return { sql: `select ${list?.join(", ") ?? "*"} from ${sqlName(entity.plural)}`, paths };
}

export function exploreSuite(tool: ExploreTool, shared: EntityTestContext): Suite {
  const { entity, samples } = shared;
  const { key } = entity.table;
  const { sql, paths } = selectAll(entity);
  const suite = new EntitySuite({ ...shared, isQuery: true }, tool.name, paths);
  const compare = comparatorFor(samples, undefined);
  const stored = samples
    .matching([])
    .filter((_, at) => at === 0 || (at === 2 && key.length > 0 && tool.maxRows > 1))
    .sort((a, b) => compare(a.values, b.values));
  const order = stored.length > 1 ? ` order by ${key.map(sqlName).join(", ")}` : "";
  const records = stored.map((it) => suite.shown(suite.record(it)));
  suite.test(
    "returns the stored records",
    suite.save(...stored),
    suite.expect(suite.callCode("all", { sql: sql + order }), "toEqual", `[${records.join(", ")}]`),
  );
  return suite;
}

/** `seen` is the entity as the role's own explore tool has it, if it has it. */
export function testExploreAsRole(
  { name }: ExploreTool,
  seen: Entity | undefined,
  shared: EntityTestContext,
  parent: Suite,
  scope: RoleScope,
): void {
  const { plural, table } = shared.entity;
  const { sql, paths } = selectAll(seen ?? shared.entity);
  const suite = new EntitySuite(
    { ...shared, entity: seen ?? shared.entity, isQuery: true },
    name,
    paths,
    parent,
  );
  if (!seen) {
    const unknown = "/^invalid_input: sql: There is no table/";
    suite.test(
      "does not know the table",
      suite.expect(suite.callCode("failure", { sql }), "toMatch", unknown),
    );
    return;
  }
  const inside = scope.inside([]);
  if (!inside) return;
  const outside = scope.outside([], [], [inside]).map(({ sample }) => sample);
  const hidden = table.access?.[scope.role]?.hide ?? [];
  const expectRows = (rows: string) =>
    suite.expect(suite.callCode("all", { sql }), "toEqual", rows);
  suite.test(
    "reads only what the role may see",
    suite.save(inside, ...outside),
    expectRows(`[${suite.shown(suite.record(inside))}]`),
    ...hidden.map((field) =>
      suite.expectFailure(
        { sql: `select count(${sqlName(field)}) from ${sqlName(plural)}` },
        "invalid_input",
      ),
    ),
    ...withoutClaims(scope, () => expectRows("[]")),
  );
}
