import { code } from "../../diagnostics/diagnostic.js";
import type { Entity } from "../../model/model.js";
import { traitsOf } from "../../model/tools/kinds.js";
import type { EntityTool } from "../../model/tools/tool.js";
import { jsonLength } from "../../runtime/tools/truncate.js";
import { View } from "../../runtime/tools/view.js";
import { parsePath } from "../../runtime/values/path-parser.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal, stringLiteral } from "../text.js";
import { sampleClaims, withClaims } from "./claims.js";
import { EntitySuite, type EntityTestContext } from "./entity-suite.js";
import { testExamples } from "./examples.js";
import { explorersOf, exploreSuite } from "./explore.js";
import { entityToolTests } from "./kinds.js";
import { testResource } from "./resource.js";
import { roleSuite } from "./roles/entity.js";
import { testRules } from "./rule-tests.js";
import type { SampleFile } from "./sample-file.js";
import { Samples } from "./samples.js";
import { derivedColumns, storedOnly } from "./stored-only.js";
import { addSuites, type Suite } from "./suite.js";

/**
 * The characters that a page adds to a single record: the cursor, the total and the punctuation.
 */
const pageOverhead = 200;

export function entityTests(
  context: Context,
  entity: Entity,
  sampleFile: SampleFile,
  problems: Problems,
): SourceFile {
  const names = context.symbols.entity(entity);
  const file = context.file(`test/${names.file}.test.ts`);
  const samples = new Samples(context.server, entity);
  reportOversize(context, entity, samples, problems);
  const used = new Set<string>();
  const recordType = () =>
    `${file.runtimeType("Given")}<${file.type(context.path("index.js"), names.newRow)}>`;
  const repository = `server.store.${names.repository}`;
  const shared = {
    file,
    entity,
    samples,
    reader: samples,
    used,
    recordType,
    repository,
    context,
    sampleFile,
  };

  const tools = context.server.tools.flatMap((it) =>
    it.entity && it.entity === entity ? [it] : [],
  );
  const suites = [
    ...tools.map((tool) => toolSuite(tool, shared, problems)),
    ...explorersOf(entity, context.server.tools).map((tool) => exploreSuite(tool, shared)),
  ];
  for (const resource of context.server.resources) {
    if (!resource.entity || resource.entity !== entity) continue;
    const suite = new EntitySuite(shared, `resource ${resource.name}`, resource.returns);
    if (testResource(resource, suite)) suites.push(suite);
  }

  const rules = new EntitySuite(shared, "rules", undefined);
  testRules(rules);
  if (!rules.isEmpty) suites.push(rules);

  for (const role of context.server.roles) {
    const suite = roleSuite(role, context.server, tools, shared);
    if (!suite.isEmpty) suites.push(suite);
  }

  const own = samples.all.filter(({ name }) => used.has(name));
  if (own.length > 0) {
    const source = sampleFile.importInto(file, samples, own);
    file.add(`const { ${own.map(({ name }) => name).join(", ")} } = ${source};`);
  }
  const ignored = derivedColumns(context.server, entity);
  const computed = Object.keys(entity.table.computed ?? {}).map(stringLiteral);
  const asStored = () =>
    computed.length > 0
      ? `.map((it) => ${file.runtime("without", "testing")}(it, ${computed.join(", ")}))`
      : "";
  const helpers = [
    ...(ignored.length > 0 ? [`server.ignore(${literal(ignored)});`] : []),
    ...(used.has("stored")
      ? [`const stored = async () => (await ${repository}.search()).items${asStored()};`]
      : []),
    ...(used.has("save")
      ? [
          `const save = async (...records: ${recordType()}[]) => {\nfor (const record of records) await ${repository}.create(record);\n};`,
        ]
      : []),
  ];
  addSuites(context, file, suites, {
    helpers,
    setupStatements: sampleFile.saveAncestorStatements(file, samples, "store"),
  });
  return file;
}

function toolSuite(tool: EntityTool, shared: EntityTestContext, problems: Problems): Suite {
  const stored = storedOnly(tool);
  const suite = new EntitySuite(shared, tool.name, stored?.returns).calling(tool);
  const claims = sampleClaims(tool, shared.samples);
  if (Object.keys(claims).length > 0) suite.beforeEach(`server.useClaims(${literal(claims)})`);
  if (!stored || !entityToolTests(tool.kind).test(withClaims(stored, claims), suite)) {
    // Referenced records are fixed, so no sample may be able to meet a condition across a
    // reference.
    const paths = [
      ...tool.where.map(([path]) => path),
      ...traitsOf(tool).filters.map((it) => it.path),
    ];
    if (!stored || paths.some((path) => parsePath(tool.entity.table, path).first.field.ref))
      suite.testOnEachClient(
        "refuses an unknown argument",
        suite.expectFailure({ no_such_argument_: 1 }, "invalid_input"),
      );
    else
      problems.report(
        "invalid-tool",
        tool.place.at("where"),
        `no record was found that ${code(tool.name)} could reach`,
        "check that its conditions can all hold, or give their fields an `example` that meets them",
      );
  }
  // An example has the arguments as a client sends them.
  suite.style = {};
  testExamples(tool, suite);
  return suite;
}

/**
 * Samples are about as small as records get. If one exceeds the limit, every real record would be
 * truncated too.
 */
function reportOversize(
  { server: { limits } }: Context,
  entity: Entity,
  samples: Samples,
  problems: Problems,
): void {
  const view = new View(entity.table, undefined);
  const size =
    Math.max(...samples.all.map(({ values }) => jsonLength(view.show(values)))) + pageOverhead;
  if (size <= limits.resultChars) return;
  const message = `even a small ${code(entity.name)} takes about ${size} characters, and a result may have ${limits.resultChars}`;
  problems.report("invalid-value", entity.place.key, message, "raise `limits.resultChars`");
}
