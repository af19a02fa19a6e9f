import { code } from "../../diagnostics/diagnostic.js";
import type { Entity } from "../../model/model.js";
import { leadsTo } from "../../model/references.js";
import { type Argument, type ByKind, dispatch, type EntityTool } from "../../model/tools/tool.js";
import { sizeOf } from "../../runtime/tools/cut.js";
import { View } from "../../runtime/tools/view.js";
import { fieldsAlong } from "../../runtime/values/paths.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal, stringLiteral } from "../text.js";
import { sampleClaims, testMatrixRow, testRule, withClaims } from "./access.js";
import { testAggregate } from "./aggregate.js";
import { savingAncestors } from "./ancestors.js";
import { testCreate } from "./create.js";
import { testAuthored } from "./custom.js";
import { testDelete } from "./delete.js";
import { EntitySuite } from "./entity-suite.js";
import { testExamples } from "./examples.js";
import { testGet } from "./get.js";
import { testHttp } from "./http.js";
import { testPrompt } from "./prompt.js";
import { testFixedResource, testResource } from "./resource.js";
import { hasSamples, Samples } from "./samples.js";
import { testSearch } from "./search.js";
import { Suite } from "./suite.js";
import { testSurface } from "./surface.js";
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

export function contractTests(context: Context, problems: Problems): SourceFile[] {
  const { entities, tools, resources } = context.server;
  const served = entities.filter((entity) =>
    [...tools, ...resources].some((it) => it.entity === entity),
  );
  const sampled = entities.filter((it) =>
    served.some(({ table }) => leadsTo(table, it.table, false)),
  );
  const lacking = sampled.filter(({ table }) => !hasSamples(table.fields, problems));
  const perEntity =
    lacking.length > 0 ? [] : served.map((entity) => entityTests(context, entity, problems));
  return [
    serverTests(context, problems),
    ...httpTests(context, problems),
    ...accessTests(context),
    ...perEntity,
  ];
}

/** The surface, and all that belongs to no entity. */
function serverTests(context: Context, problems: Problems): SourceFile {
  const { tools, resources, prompts } = context.server;
  const file = context.file("test/server.test.ts");
  testSurface(context, file);
  const suites: Suite[] = [];
  const suiteFor = (name: string) => {
    const suite = new Suite(file, name);
    suites.push(suite);
    return suite;
  };
  for (const tool of tools) {
    if (tool.entity || tool.kind === "http" || !canSample(tool.arguments, problems)) continue;
    const suite = suiteFor(tool.name);
    if (tool.kind === "custom")
      suite.test(
        "has a handler",
        suite.expect(
          `${file.value(context.path("user-code.js"), "tools")}.${tool.name}`,
          "toBeTypeOf",
          '"function"',
        ),
      );
    else if (context.server.storage.types.join() === "postgres")
      suite.condition = 'setup.storage === "postgres"';
    // The throwaway database has only the spec's tables and columns, and such SQL may need others.
    const canRun = tool.kind !== "sql" || context.server.storage.isManaged;
    testAuthored(tool, suite, canRun);
    testExamples(tool, suite);
  }
  for (const resource of resources)
    if (!resource.entity) testFixedResource(resource, suiteFor(`resource ${resource.name}`));
  for (const prompt of prompts)
    if (canSample(prompt.arguments, problems))
      testPrompt(prompt, suiteFor(`prompt ${prompt.name}`), context);
  if (suites.length > 0) addSuites(context, file, [], suites);
  return file;
}

function canSample(given: readonly Argument[], problems: Problems): boolean {
  return hasSamples(Object.fromEntries(given.map(({ name, field }) => [name, field])), problems);
}

function accessTests(context: Context): SourceFile[] {
  const file = context.file("test/access.test.ts");
  const suites = context.server.roles.map((role) =>
    testMatrixRow(role, context.server, new Suite(file, `role ${role}`)),
  );
  if (suites.length > 0) addSuites(context, file, [], suites);
  return suites.length > 0 ? [file] : [];
}

function httpTests(context: Context, problems: Problems): SourceFile[] {
  const file = context.file("test/http.test.ts");
  const suites = context.server.tools.flatMap((tool) => {
    const api = tool.kind === "http" && context.server.apis.get(tool.operation.api);
    if (!api || !canSample(tool.arguments, problems)) return [];
    const suite = new Suite(file, tool.name);
    testHttp(tool, api, suite);
    return [suite];
  });
  if (suites.length > 0) addSuites(context, file, [], suites);
  return suites.length > 0 ? [file] : [];
}

function entityTests(context: Context, entity: Entity, problems: Problems): SourceFile {
  const names = context.symbols.entity(entity);
  const file = context.file(`test/${names.file}.test.ts`);
  const samples = new Samples(context.server, entity);
  reportOversize(context, entity, samples, problems);
  const used = new Set<string>();
  const recordType = () =>
    `${file.runtimeType("store/repository", "Given")}<${file.type(context.path("index.js"), names.newRow)}>`;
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
        `${file.value("vitest", "beforeEach")}(() => void Object.assign(server.claims, ${literal(claims)}));`,
      );
    if (!dispatch(writers, withClaims(tool, claims), suite)) {
      // The records that samples refer to are fixed, so such a condition may be out of their reach.
      const crosses = [
        ...tool.where,
        ...("filters" in tool ? tool.filters.map(({ path }) => [path]) : []),
      ].some(([path = ""]) => fieldsAlong(entity.table.fields, path)[0]?.ref);
      if (crosses)
        suite.test(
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
  const ancestors = savingAncestors(context, samples);
  const helpers = [
    ...(ancestors.length > 0
      ? [`${file.value("vitest", "beforeEach")}(async () => {\n${ancestors.join(";\n")};\n});`]
      : []),
    ...(used.has("stored")
      ? [`const stored = async () => (await ${records}.search()).items;`]
      : []),
    ...(used.has("save")
      ? [
          `const save = async (...records: ${recordType()}[]) => {\nfor (const record of records) await ${records}.create(record);\n};`,
        ]
      : []),
  ];
  addSuites(context, file, helpers, suites);
  return file;
}

function addSuites(context: Context, file: SourceFile, helpers: string[], suites: Suite[]): void {
  const application = ["definition", "openStore"].map((name) =>
    file.value(context.path("index.js"), name),
  );
  const server = `const server = new ${file.runtime("testing/test-server", "TestServer")}({ ${application.join(", ")} }, setup);`;
  const setups = `${file.runtime("testing/test-server", "setups")}(${context.server.storage.types.map(stringLiteral).join(", ")})`;
  const body = [[server, ...helpers].join("\n"), ...suites.map((suite) => suite.text())].join(
    "\n\n",
  );
  file.add(
    `${file.value("vitest", "describe")}.for(${setups})("$name", (setup) => {\n${body}\n});`,
  );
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
