import type { Server } from "../../model/model.js";
import type { Tools } from "../../model/tools/tool.js";
import type { EntityKind, ToolKind } from "../../spec/tool-schema.js";
import type { Context } from "../context.js";
import { testAggregate } from "./aggregate.js";
import { testCreate } from "./create.js";
import { testCustom, testReport, testSql } from "./custom.js";
import { testDelete } from "./delete.js";
import type { EntitySuite } from "./entity-suite.js";
import { testDescribe, testExplore } from "./explore.js";
import { testGet } from "./get.js";
import { testHttp } from "./http.js";
import { testRestore, testRestoreAsRole } from "./restore.js";
import { testAggregateAsRole, testGetAsRole, testSearchAsRole } from "./roles/reads.js";
import type { RoleScope } from "./roles/scope.js";
import {
  testCustomAsRole,
  testHttpAsRole,
  testReportAsRole,
  testSqlAsRole,
} from "./roles/standalone.js";
import {
  testCreateAsRole,
  testDeleteAsRole,
  testUpdateAsRole,
  testUpsertAsRole,
} from "./roles/writes.js";
import { testSearch } from "./search.js";
import type { Suite } from "./suite.js";
import { testUpdate } from "./update.js";
import { testUpsert } from "./upsert.js";

interface EntityToolTests<T> {
  /** Returns false if no sample record was found that the tool could reach. */
  readonly test: (tool: T, suite: EntitySuite) => boolean;
  /** Tests the tool as one role, with records inside and outside the role's rule. */
  readonly testAsRole: (tool: T, suite: EntitySuite, scope: RoleScope) => void;
}

interface StandaloneToolTests<T> {
  /** The test file that its tests go in. */
  readonly file: "server" | "http";
  readonly test: (tool: T, suite: Suite, context: Context) => void;
  /** Tests a valid call by a role that has the tool, or that lacks it. */
  readonly testAsRole: (tool: T, suite: Suite, isAllowed: boolean, server: Server) => void;
}

type StandaloneKind = Exclude<ToolKind, EntityKind>;

const entityTests: { readonly [Kind in EntityKind]: EntityToolTests<Tools[Kind]> } = {
  get: { test: testGet, testAsRole: testGetAsRole },
  search: { test: testSearch, testAsRole: testSearchAsRole },
  create: { test: testCreate, testAsRole: testCreateAsRole },
  update: { test: testUpdate, testAsRole: testUpdateAsRole },
  upsert: { test: testUpsert, testAsRole: testUpsertAsRole },
  restore: { test: testRestore, testAsRole: testRestoreAsRole },
  delete: { test: testDelete, testAsRole: testDeleteAsRole },
  aggregate: { test: testAggregate, testAsRole: testAggregateAsRole },
};

const standaloneTests: { readonly [Kind in StandaloneKind]: StandaloneToolTests<Tools[Kind]> } = {
  explore: { file: "server", test: testExplore, testAsRole: testCustomAsRole },
  describe: { file: "server", test: testDescribe, testAsRole: testCustomAsRole },
  report: { file: "server", test: testReport, testAsRole: testReportAsRole },
  sql: { file: "server", test: testSql, testAsRole: testSqlAsRole },
  http: { file: "http", test: testHttp, testAsRole: testHttpAsRole },
  custom: { file: "server", test: testCustom, testAsRole: testCustomAsRole },
};

export function entityToolTests<Kind extends EntityKind>(kind: Kind): EntityToolTests<Tools[Kind]> {
  return entityTests[kind];
}

export function standaloneToolTests<Kind extends StandaloneKind>(
  kind: Kind,
): StandaloneToolTests<Tools[Kind]> {
  return standaloneTests[kind];
}
