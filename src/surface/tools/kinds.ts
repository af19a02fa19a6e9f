import type { Entity } from "../../model/model.js";
import type { EntityTool, Tools } from "../../model/tools/tool.js";
import type { ToolKind } from "../../spec/tool-schema.js";
import type { Behaviour, Wording } from "../wording.js";
import { describeAggregate } from "./aggregate.js";
import { entityBehaviour } from "./behaviour.js";
import { describeCreate } from "./create.js";
import { describeCustom } from "./custom.js";
import { describeDelete } from "./delete.js";
import { describeDescribe, describeExplore, exploreBehaviour } from "./explore.js";
import { describeGet } from "./get.js";
import { describeHttp, httpBehaviour } from "./http.js";
import { describeReport, reportBehaviour } from "./report.js";
import { describeRestore } from "./restore.js";
import { describeSearch } from "./search.js";
import { describeSql, sqlBehaviour } from "./sql.js";
import { describeUpdate } from "./update.js";
import { describeUpsert } from "./upsert.js";

interface KindSurface<T> {
  readonly describe: (
    tool: T,
    siblings: readonly EntityTool[],
    entities: readonly Entity[],
  ) => Wording;
  readonly behaviour: (tool: T) => Behaviour;
}

const surfaces: { readonly [Kind in ToolKind]: KindSurface<Tools[Kind]> } = {
  get: { describe: describeGet, behaviour: entityBehaviour },
  search: { describe: describeSearch, behaviour: entityBehaviour },
  create: { describe: describeCreate, behaviour: entityBehaviour },
  update: { describe: describeUpdate, behaviour: entityBehaviour },
  upsert: { describe: describeUpsert, behaviour: entityBehaviour },
  restore: { describe: describeRestore, behaviour: entityBehaviour },
  delete: { describe: describeDelete, behaviour: entityBehaviour },
  aggregate: { describe: describeAggregate, behaviour: entityBehaviour },
  explore: { describe: describeExplore, behaviour: exploreBehaviour },
  describe: { describe: describeDescribe, behaviour: () => [] },
  report: { describe: describeReport, behaviour: reportBehaviour },
  sql: { describe: describeSql, behaviour: sqlBehaviour },
  http: { describe: describeHttp, behaviour: httpBehaviour },
  custom: { describe: describeCustom, behaviour: () => [] },
};

export function wordingOf<Kind extends ToolKind>(
  tool: Tools[Kind] & { readonly kind: Kind },
  siblings: readonly EntityTool[],
  entities: readonly Entity[],
): Wording {
  return surfaces[tool.kind].describe(tool, siblings, entities);
}

export function behaviourOf<Kind extends ToolKind>(
  tool: Tools[Kind] & { readonly kind: Kind },
): Behaviour {
  return surfaces[tool.kind].behaviour(tool);
}
