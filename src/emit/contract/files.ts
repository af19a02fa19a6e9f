import { isReachable } from "../../model/references.js";
import { toolsOfKind } from "../../model/tools/kinds.js";
import { fieldsOf, inputsOf, type StandaloneTool, type Tool } from "../../model/tools/tool.js";
import { entitiesOf } from "../../model/tools/usage.js";
import { hasRules } from "../../runtime/rules/local.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { accessSuite } from "./access.js";
import { claimedSamples, claimsCall } from "./claims.js";
import { validArguments } from "./custom.js";
import { derivedTests } from "./derived-file.js";
import { entityTests } from "./entity-file.js";
import { standaloneToolTests } from "./kinds.js";
import { testPrompt } from "./prompt.js";
import { testFixedResource } from "./resource.js";
import { meetsRules } from "./rule-search.js";
import { SampleFile } from "./sample-file.js";
import { hasSamples, Samples } from "./samples.js";
import { addSuites, Suite } from "./suite.js";
import { addSurfaceUrl, testSurface } from "./surface.js";

export function contractTests(context: Context, problems: Problems): SourceFile[] {
  const { entities, tools, resources } = context.server;
  const sampleFile = new SampleFile(context);
  const used = new Set([
    ...[...tools, ...resources].map(({ entity }) => entity),
    ...toolsOfKind(tools, "explore").flatMap((it) => it.entities),
  ]);
  const served = entities.filter(
    (it) => used.has(it) || hasRules(it.table) || it.table.softDelete !== undefined,
  );
  const roots = [...served, ...tools.flatMap(entitiesOf)];
  const sampled = entities.filter((it) =>
    roots.some(({ table }) => isReachable(table, it.table, false)),
  );
  const lackingValues = sampled.filter(({ table }) => !hasSamples(table.fields, problems));
  const withoutSamples =
    lackingValues.length > 0
      ? lackingValues
      : sampled.filter(
          (it) => it.table.checks && !meetsRules(new Samples(context.server, it), problems),
        );
  const perEntity =
    withoutSamples.length > 0
      ? []
      : served.map((it) => entityTests(context, it, sampleFile, problems));
  const standalone = tools.filter(
    (tool) => !tool.entity && hasSamples(fieldsOf(inputsOf(tool)), problems),
  );
  const files = [
    serverTests(context, standalone, sampleFile, problems),
    ...httpTests(context, standalone),
    ...accessTests(context, standalone),
    ...perEntity,
    ...(withoutSamples.length > 0 ? [] : derivedTests(context, sampleFile, problems)),
  ];
  return [...files, ...sampleFile.files()];
}

/** Tests the surface, and the tools, resources and prompts that belong to no entity. */
function serverTests(
  context: Context,
  tools: readonly Tool[],
  sampleFile: SampleFile,
  problems: Problems,
): SourceFile {
  const { resources, prompts } = context.server;
  const file = context.file("test/server.test.ts");
  testSurface(context, file);
  const suites = toolSuites(context, file, tools, "server");
  const suiteFor = (name: string) => {
    const suite = new Suite(file, name);
    suites.push(suite);
    return suite;
  };
  for (const resource of resources)
    if (!resource.entity) testFixedResource(resource, suiteFor(`resource ${resource.name}`));
  for (const prompt of prompts)
    if (hasSamples(fieldsOf(prompt.arguments), problems))
      testPrompt(prompt, suiteFor(`prompt ${prompt.name}`), context, sampleFile);
  if (suites.length > 0) addSuites(context, file, suites);
  return file;
}

function httpTests(context: Context, tools: readonly Tool[]): SourceFile[] {
  const file = context.file("test/http.test.ts");
  const suites = toolSuites(context, file, tools, "http");
  if (suites.length === 0) return [];
  addSuites(context, file, suites);
  return [file];
}

function accessTests(context: Context, tools: readonly Tool[]): SourceFile[] {
  const { server } = context;
  if (server.roles.length === 0) return [];
  const file = context.file("test/access.test.ts");
  addSurfaceUrl(file);
  const suites = server.roles.map((role) => accessSuite(file, role, server, tools));
  addSuites(context, file, suites);
  return [file];
}

function toolSuites(
  context: Context,
  file: SourceFile,
  tools: readonly Tool[],
  fileName: "server" | "http",
): Suite[] {
  return tools.flatMap((tool) => {
    if (tool.entity) return [];
    const tests = standaloneToolTests(tool.kind);
    if (tests.file !== fileName) return [];
    const suite = new Suite(file, tool.name);
    tests.test(tool, suite, context);
    testClaims(tool, suite);
    return [suite];
  });
}

function testClaims(tool: StandaloneTool, suite: Suite): void {
  const call = claimsCall(tool);
  if (call === undefined) return;
  const valid = validArguments(tool);
  suite.beforeEach(call);
  suite.test(
    "takes no claim from an argument, and is forbidden without it",
    suite.expectFailure({ ...valid, ...claimedSamples(tool) }, "invalid_input"),
    "await server.useClaims({})",
    suite.expectFailure(valid, "forbidden"),
  );
}
