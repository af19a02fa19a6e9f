import type { z } from "zod";
import { code, suggest } from "../diagnostics/diagnostic.js";
import { quote } from "../runtime/text/wording.js";
import { choicesHint, keyAliasHint, toolKindAliasHints, typeAliasHints } from "./alias-hints.js";
import type { Place } from "./place.js";
import type { Problems } from "./problems.js";

type Issue = z.core.$ZodIssue;

const expectedKinds: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** Replaces a union's issue with the issues of the branch that matches the value's shape. */
export function flattenIssues(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== "invalid_union") return [issue];
    const isWrongShape = ({ code: kind, path }: Issue) =>
      path.length === 0 &&
      (kind === "invalid_type" || (kind === "invalid_value" && typeof issue.input !== "string"));
    const branch = issue.errors.find((errors) => !errors.some(isWrongShape));
    return branch
      ? flattenIssues(branch.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })))
      : [issue];
  });
}

export function reportIssue(issue: Issue, root: Place, problems: Problems): void {
  const { path, input } = issue;
  const place = root.at(...path);
  const name = code(String(path.filter((step) => typeof step === "string").at(-1) ?? "the file"));
  if (issue.code === "unrecognized_keys") {
    for (const key of issue.keys) reportKey(key, issue.message.split(" "), place, problems);
  } else if (input === undefined) {
    const hint = path.join() === "mcpgen" ? "start the spec with `mcpgen: 1`" : undefined;
    problems.report("missing-key", place, `${name} is missing`, hint);
  } else if (issue.code === "invalid_value" && issue.values.includes("string?")) {
    const type = place.text.replace(/\?$/, "");
    const known = issue.values.map(String).filter((it) => !it.endsWith("?"));
    problems.report(
      "unknown-type",
      place,
      `unknown type ${code(type)}`,
      declaresEntity(root, type)
        ? `to refer to that entity, write ${code(`{ ref: ${type} }`)}`
        : (typeAliasHints.get(type.endsWith("[]") ? "list" : type) ?? suggest(type, known)),
    );
  } else {
    problems.report(
      "invalid-value",
      place,
      `${name} cannot be ${input === null ? "empty" : quote(input)}`,
      shapeHint(path, place) ?? expectation(issue),
    );
  }
}

function declaresEntity(root: Place, name: string): boolean {
  return root.has("entities") && root.at("entities").has(name);
}

function reportKey(key: string, known: string[], parent: Place, problems: Problems): void {
  const { node } = parent.at(key);
  const place = parent.at(key).key;
  if (node.kind === "null" && parent.source.text[parent.node.start] === "{") {
    const hint = "inside { }, a string that contains a comma needs quotes around it";
    problems.report("unknown-key", place, `unknown key ${code(key)}`, hint);
  } else if (known.includes("include") && !known.includes("name")) {
    const hint = `an included file holds only ${known.slice(1).map(code).join(", ")}`;
    problems.report("unknown-key", place, `unknown key ${code(key)}`, hint);
  } else {
    problems.report(
      "unknown-key",
      place,
      `unknown key ${code(key)}`,
      keyAliasHint(key, known) ?? suggest(key, known),
    );
  }
}

/** Returns a hint for shorthands that people expect but the language does not have. */
function shapeHint(path: PropertyKey[], { text: written, node }: Place): string | undefined {
  const where = path.slice(2).join(".");
  if (path[0] === "entities") {
    if (/^tools\.\d+$/.test(where)) return toolKindAliasHints.get(written);
    if (node.kind === "list" && /^fields\.\w+$/.test(where)) return choicesHint;
  }
  if (path[0] !== "tools") return undefined;
  if (where === "limit" && /^\d+$/.test(written)) return `write \`{ default: ${written} }\``;
  if (/^filters\.\d+$/.test(where))
    return "filters are a list of paths or a mapping by argument, never both";
  return /^filters\.\w+$/.test(where) && written !== ""
    ? `write \`{ field: ${written} }\``
    : undefined;
}

function expectation(issue: Issue): string | undefined {
  switch (issue.code) {
    case "invalid_type": {
      const needsQuotes =
        issue.expected === "string" && ["number", "boolean"].includes(typeof issue.input);
      return needsQuotes
        ? "put it in quotes"
        : `expected ${expectedKinds[issue.expected] ?? issue.expected}`;
    }
    case "invalid_value":
      return suggest(quote(issue.input).replaceAll('"', ""), issue.values.map(String));
    case "too_small":
      return ["array", "string"].includes(issue.origin)
        ? "it must not be empty"
        : `expected at least ${issue.minimum}`;
    case "too_big":
      return `expected at most ${issue.maximum}`;
    default:
      return `expected ${issue.message}`;
  }
}
