import type { z } from "zod";
import { code } from "../diagnostics/diagnostic.js";
import { isObject } from "../runtime/values/json.js";
import { flattenIssues, reportIssue } from "./issues.js";
import { Place } from "./place.js";
import type { Problems } from "./problems.js";

/**
 * Reports every schema violation, and returns the document without the invalid parts. The model
 * stage can then report problems in the rest, so the author sees them all in one run.
 */
export function validate<T>(schema: z.ZodType<T>, root: Place, problems: Problems): T | undefined {
  const value = plainValue(root, problems);
  for (let isFirstPass = true; ; isFirstPass = false) {
    const result = schema.safeParse(value, { reportInput: true });
    if (result.success) return result.data;
    const issues = flattenIssues(result.error.issues);
    if (isFirstPass) for (const issue of issues) reportIssue(issue, root, problems);
    const invalidPaths = issues.flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => [...issue.path, key])
        : [issue.path],
    );
    if (
      !invalidPaths
        .map((path) => remove(value, enclosingDeclaration(path), problems))
        .includes(true)
    )
      return undefined;
  }
}

/** A partly valid field or tool would cause false findings, so the whole declaration is removed. */
function enclosingDeclaration(path: readonly PropertyKey[]): readonly PropertyKey[] {
  const [section, , part] = path;
  if (section === "entities")
    return path.slice(
      0,
      part === "fields" && path.length > 3 ? 4 : ["fields", "key"].includes(String(part)) ? 2 : 3,
    );
  return path.slice(
    0,
    ["tools", "resources", "prompts", "toolsets", "apis"].includes(String(section)) ? 2 : 1,
  );
}

function remove(
  value: unknown,
  [step, ...rest]: readonly PropertyKey[],
  problems: Problems,
): boolean {
  if (!isObject(value) || typeof step !== "string" || !Object.hasOwn(value, step)) return false;
  if (rest.length > 0) return remove(value[step], rest, problems);
  problems.markBroken(step);
  return Reflect.deleteProperty(value, step);
}

function plainValue(place: Place, problems: Problems): unknown {
  const { node, source } = place;
  if (node.kind === "list")
    return node.items.map((_, index) => plainValue(place.at(index), problems));
  if (node.kind === "null") return null;
  if (node.kind === "boolean") return node.text.toLowerCase() === "true";
  if (node.kind !== "mapping")
    return node.kind === "number" && Number.isFinite(Number(node.text))
      ? Number(node.text)
      : node.text;

  const firstUse = new Map<string, Place>();
  for (const { key } of node.entries) {
    const [here, first] = [new Place(source, key), firstUse.get(key.text)];
    if (first) problems.reportDuplicate(here, first, `${code(key.text)} is defined twice`);
    else if (key.text === "__proto__")
      problems.report(
        "invalid-name",
        here,
        "`__proto__` cannot be a name, because JavaScript reserves it",
        "choose another; `column` and `table` may hold any stored name",
      );
    else firstUse.set(key.text, here);
  }
  return Object.fromEntries(
    [...firstUse.keys()].map((name) => [name, plainValue(place.at(name), problems)]),
  );
}
