import { leadsTo } from "../../model/references.js";
import { fieldsOf, type Argument } from "../../model/tools/tool.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { testMatrixRow } from "./access.js";
import { testAuthored } from "./custom.js";
import { entityTests } from "./entity-file.js";
import { testExamples } from "./examples.js";
import { testHttp } from "./http.js";
import { testPrompt } from "./prompt.js";
import { testFixedResource } from "./resource.js";
import { hasSamples } from "./samples.js";
import { addSuites, Suite } from "./suite.js";
import { addSurfaceUrl, testSurface } from "./surface.js";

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
    // The handler may not be run, so only a refusal can show that each client reaches the tool.
    if (!suite.triesEachClient)
      suite.testOnEachClient(
        "refuses an unknown argument",
        suite.fails({ no_such_argument_: 1 }, "invalid_input"),
      );
  }
  for (const resource of resources)
    if (!resource.entity) testFixedResource(resource, suiteFor(`resource ${resource.name}`));
  for (const prompt of prompts)
    if (canSample(prompt.arguments, problems))
      testPrompt(prompt, suiteFor(`prompt ${prompt.name}`), context);
  if (suites.length > 0) addSuites(context, file, suites);
  return file;
}

function canSample(given: readonly Argument[], problems: Problems): boolean {
  return hasSamples(fieldsOf(given), problems);
}

function accessTests(context: Context): SourceFile[] {
  const file = context.file("test/access.test.ts");
  addSurfaceUrl(file);
  const suites = context.server.roles.map((role) =>
    testMatrixRow(role, context.server, new Suite(file, `role ${role}`)),
  );
  if (suites.length > 0) addSuites(context, file, suites);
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
  if (suites.length > 0) addSuites(context, file, suites);
  return suites.length > 0 ? [file] : [];
}
