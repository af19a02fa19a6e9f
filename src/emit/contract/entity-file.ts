import { code } from "../../diagnostics/diagnostic.js";
import type { Entity } from "../../model/model.js";
import { type ByKind, dispatch, type EntityTool } from "../../model/tools/tool.js";
import { sizeOf } from "../../runtime/tools/cut.js";
import { View } from "../../runtime/tools/view.js";
import { fieldsAlong } from "../../runtime/values/paths.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal } from "../text.js";
import { sampleClaims, testRule, withClaims } from "./access.js";
import { testAggregate } from "./aggregate.js";
import { savingAncestors } from "./ancestors.js";
import { testCreate } from "./create.js";
import { testDelete } from "./delete.js";
import { EntitySuite } from "./entity-suite.js";
import { testExamples } from "./examples.js";
import { testGet } from "./get.js";
import { testResource } from "./resource.js";
import { Samples } from "./samples.js";
import { testSearch } from "./search.js";
import { addSuites, type Suite } from "./suite.js";
import { testUpdate } from "./update.js";

/** Each writes its tool's tests, and says whether it found a record to run them on. */
const writers: ByKind<[EntitySuite], boolean, EntityTool["kind"]> = {
  get: testGet,
  search: testSearch,
  create: testCreate,
  update: testUpdate,
  delete: testDelete,
  aggregate: testAggregate,
};

/** What a page adds to its one record: the cursor, the total, and the punctuation. */
const pageOverhead = 200;

export function entityTests(context: Context, entity: Entity, problems: Problems): SourceFile {
  const names = context.symbols.entity(entity);
  const file = context.file(`test/${names.file}.test.ts`);
  const samples = new Samples(context.server, entity);
  reportOversize(context, entity, samples, problems);
  const used = new Set<string>();
  const recordType = () =>
    `${file.runtimeType("Given")}<${file.type(context.path("index.js"), names.newRow)}>`;
  const records = `server.store.${names.repository}`;
  const shared = { file, entity, samples, used, recordType, records };

  const suites: Suite[] = [];
  const hint =
    "check that its conditions can all hold, or give their fields an `example` that meets them";
  for (const tool of context.server.tools) {
    if (!tool.entity || tool.entity !== entity) continue;
    const suite = new EntitySuite(shared, tool.name, tool.returns);
    const claims = sampleClaims(tool, samples);
    if (Object.keys(claims).length > 0)
      suite.declare(
        `${file.value("vitest", "beforeEach")}(() => server.useClaims(${literal(claims)}));`,
      );
    if (!dispatch(writers, withClaims(tool, claims), suite)) {
      // The records that samples refer to are fixed, so such a condition may be out of their reach.
      const crosses = [
        ...tool.where,
        ...("filters" in tool ? tool.filters.map(({ path }) => [path]) : []),
      ].some(([path = ""]) => fieldsAlong(entity.table.fields, path)[0]?.ref);
      if (crosses)
        suite.testOnEachClient(
          "refuses an unknown argument",
          suite.fails({ no_such_argument_: 1 }, "invalid_input"),
        );
      else
        problems.report(
          "invalid-tool",
          tool.place.at("where"),
          `no record was found that ${code(tool.name)} could reach`,
          hint,
        );
    }
    testExamples(tool, suite);
    suites.push(suite);
  }
  for (const resource of context.server.resources) {
    if (!resource.entity || resource.entity !== entity) continue;
    const suite = new EntitySuite(shared, `resource ${resource.name}`, resource.returns);
    if (testResource(resource, suite)) suites.push(suite);
  }

  for (const role of Object.keys(entity.table.access ?? {})) {
    const suite = new EntitySuite(shared, `role ${role}`, undefined);
    if (testRule(role, context.server, suite)) suites.push(suite);
  }
  for (const { name, original } of samples.all.filter((it) => used.has(it.name))) {
    file.addConstant({ name, type: recordType(), value: literal(original, 1) });
  }
  const helpers = [
    ...(used.has("stored")
      ? [`const stored = async () => (await ${records}.search()).items;`]
      : []),
    ...(used.has("save")
      ? [
          `const save = async (...records: ${recordType()}[]) => {\nfor (const record of records) await ${records}.create(record);\n};`,
        ]
      : []),
  ];
  addSuites(context, file, suites, {
    helpers,
    arranging: savingAncestors(context, samples, "store"),
  });
  return file;
}

/** Samples are about as small as records get, so every real one would be cut as well. */
function reportOversize(
  { server: { limits } }: Context,
  entity: Entity,
  samples: Samples,
  problems: Problems,
): void {
  const view = new View(entity.table, undefined, false);
  const size =
    Math.max(...samples.all.map(({ values }) => sizeOf(view.show(values)))) + pageOverhead;
  if (size <= limits.resultChars) return;
  const message = `even a small ${code(entity.name)} takes about ${size} characters, and a result may have ${limits.resultChars}`;
  problems.report("invalid-value", entity.place.key, message, "raise `limits.resultChars`");
}
