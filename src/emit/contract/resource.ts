import { fieldOf, isDerived } from "../../model/paths.js";
import type { EntityResource, FixedResource } from "../../model/resources.js";
import type { FieldArgument, FixedCondition } from "../../model/tools/tool.js";
import { UriPattern } from "../../runtime/resources/uri.js";
import { markdownCell } from "../../runtime/text/markdown.js";
import { compare } from "../../runtime/values/compare.js";
import { isBinary } from "../../runtime/values/field.js";
import { imageTypeOf } from "../../runtime/values/image.js";
import { type Json, textOf, type Values } from "../../runtime/values/json.js";
import { valueAt } from "../../runtime/values/paths.js";
import { shownPaths } from "../../surface/resources.js";
import { literal, stringLiteral } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { meetsCondition } from "./oracle.js";
import type { Sample } from "./samples.js";
import type { Suite } from "./suite.js";

export function testFixedResource({ uri, mimeType, body }: FixedResource, suite: Suite): void {
  const [kind, content] = "text" in body ? ["text", body.text] : ["blob", body.blob];
  const listed = new UriPattern(uri).template;
  suite.testOnEachClient(
    "returns its content",
    `const contents = await server.read(${stringLiteral(listed)})`,
    suite.expect("contents", "toMatchObject", literal({ uri: listed, mimeType })),
    suite.expect(`contents[${stringLiteral(kind)}]`, "toHaveLength", String(content.length)),
  );
}

export function testResource(resource: EntityResource, suite: EntitySuite): boolean {
  const { variables, key, image } = resource;
  const [target, ...rest] = suite.samples
    .matching(variables.map(({ path }) => [path, "missing", false]))
    .filter(({ values }) => image === undefined || suite.samples.valueAt(values, image));
  if (!target) return false;
  const conditions = variables.map((it): FixedCondition => [it.path, "eq", valueOf(target, it)]);
  const others = rest
    .filter(({ values }) => !conditions.every((it) => meetsCondition(suite.samples, values, it)))
    .slice(0, 1);
  const uri = uriOf(resource, variables, target);
  suite.declare(`const uri = ${stringLiteral(uri)};`);

  const checks = contentChecks(resource, suite, target);
  suite.testOnEachClient(
    key ? "returns the record" : "returns the matching records",
    suite.save(...others, target),
    ...checks,
  );
  if (key)
    suite.testOnEachClient(
      "reports a missing record as not_found",
      `await ${suite.expect("server.read(uri)", "rejects.toThrow", "/not_found: /")}`,
    );

  const stored = [target, ...others];
  testOptionalVariables(resource, suite, target, stored);
  testCompletions(resource, suite, target, stored);
  testSubscription(suite, target);
  return true;
}

function valueOf({ values }: Sample, { path }: FieldArgument): Json {
  return valueAt(values, path) ?? null;
}

function textsOf(variables: readonly FieldArgument[], sample: Sample): Record<string, string> {
  return Object.fromEntries(variables.map((it) => [it.name, textOf(valueOf(sample, it))]));
}

function uriOf(
  { uri }: EntityResource,
  variables: readonly FieldArgument[],
  sample: Sample,
): string {
  return new UriPattern(uri).expand(textsOf(variables, sample));
}

function testOptionalVariables(
  resource: EntityResource,
  suite: EntitySuite,
  target: Sample,
  stored: Sample[],
): void {
  const { variables, key, mimeType } = resource;
  const required = variables.filter(({ field }) => !field.optional);
  if (key || mimeType !== "application/json" || required.length === variables.length) return;
  const { length: total } = stored.filter(({ values }) =>
    required.every((it) =>
      meetsCondition(suite.samples, values, [it.path, "eq", valueOf(target, it)]),
    ),
  );
  suite.test(
    "does not filter by a variable that is left out",
    suite.save(...stored),
    suite.expect(
      `await server.readJson(${stringLiteral(uriOf(resource, required, target))})`,
      "toMatchObject",
      literal({ total }),
    ),
  );
}

function testCompletions(
  { uri, variables }: EntityResource,
  suite: EntitySuite,
  target: Sample,
  stored: Sample[],
): void {
  const { template } = new UriPattern(uri);
  for (const variable of variables) {
    const completionCall = (typed: Values) =>
      `await server.completeUri(${stringLiteral(template)}, ${stringLiteral(variable.name)}, ${literal(typed)})`;
    const choices = (records: Sample[]) =>
      literal([
        ...new Set(
          records
            .map((it) => valueOf(it, variable))
            .sort((a, b) => compare(variable.field, a, b))
            .map(textOf),
        ),
      ]);
    const given = variables.filter((it) => it !== variable);
    const narrowed = stored.filter((record) =>
      given.every((it) => valueOf(record, it) === valueOf(target, it)),
    );
    suite.test(
      `completes ${variable.name}`,
      suite.save(...stored),
      suite.expect(completionCall({}), "toEqual", choices(stored)),
      ...(given.length > 0
        ? [suite.expect(completionCall(textsOf(given, target)), "toEqual", choices(narrowed))]
        : []),
    );
  }
}

function testSubscription(suite: EntitySuite, target: Sample): void {
  const { key } = suite.entity.table;
  const identity = Object.fromEntries(key.map((name) => [name, target.values[name]]));
  const expectUpdates = (count: number) =>
    suite.expect(
      `await server.updates(${count})`,
      "toEqual",
      `[${Array(count).fill("uri").join(", ")}]`,
    );
  const removal =
    key.length > 0
      ? [`await ${suite.repository}.delete(${literal(identity)})`, expectUpdates(2)]
      : [];
  suite.testOnEachClient(
    "notifies a subscriber when it changes",
    "await server.subscribe(uri)",
    suite.save(target),
    expectUpdates(1),
    ...removal,
  );
}

function contentChecks(resource: EntityResource, suite: EntitySuite, target: Sample): string[] {
  const { entity, key, mimeType, image } = resource;
  const blob = image && suite.samples.valueAt(target.values, image);
  if (blob) {
    const expected = literal({ blob, mimeType: imageTypeOf(textOf(blob)) });
    return [suite.expect("await server.read(uri)", "toMatchObject", expected)];
  }
  const paths = shownPaths(resource).filter((path) => !isDerived(entity.table, path));
  if (mimeType !== "application/json") return markdownChecks(suite, target.values, paths);
  const shown = suite.shown(suite.record(target), paths);
  const expected = key ? shown : `{ items: [${shown}], total: 1 }`;
  return [suite.expect("await server.readJson(uri)", "toEqual", expected)];
}

function markdownChecks(suite: EntitySuite, record: Values, paths: readonly string[]): string[] {
  const plain = paths
    .filter((path) => !isBinary(fieldOf(suite.entity.table, path)))
    .map((path) => valueAt(record, path));
  const cells = plain.flatMap((value) =>
    value === undefined || typeof value === "object" ? [] : [markdownCell(textOf(value))],
  );
  return [
    "const { text } = await server.read(uri)",
    suite.expect("text", "toMatch", "/^# /"),
    ...cells.slice(0, 3).map((cell) => suite.expect("text", "toContain", stringLiteral(cell))),
  ];
}
