import type { z } from "zod";
import { code, suggest } from "../diagnostics/diagnostic.js";
import { quote } from "../runtime/text/wording.js";
import type { Place } from "./place.js";
import type { Problems } from "./problems.js";

type Issue = z.core.$ZodIssue;

const expectedKinds: Record<string, string> = {
  string: "a text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** What other schema languages call things. */
const foreignTypes = new Map([
  ...["int", "long"].map((name) => [name, "did you mean `integer`?"] as const),
  ...["float", "double", "real"].map((name) => [name, "did you mean `number`?"] as const),
  ["timestamp", "did you mean `datetime`?"],
  ["varchar", "did you mean `string`?"],
  ["array", "give the type of one item, and `list: true`"],
  ["list", "give the type of one item, and `list: true`"],
  ["object", "declare its parts under `fields`, or use `json`"],
  ["enum", "write the choices as `{ enum: [a, b] }`"],
]);

const foreignKeys = new Map([
  ["required", "fields are required unless they are `optional`"],
  ["items", "give the type of one item, and `list: true`"],
  ["nullable", "did you mean `optional`?"],
  ["properties", "did you mean `fields`?"],
]);

/** A union's issues are those of the one branch that the value has the shape of. */
export function flattened(issues: readonly Issue[]): Issue[] {
  return issues.flatMap((issue) => {
    if (issue.code !== "invalid_union") return [issue];
    const isMisfit = ({ code: kind, path }: Issue) =>
      path.length === 0 &&
      (kind === "invalid_type" || (kind === "invalid_value" && typeof issue.input !== "string"));
    const branch = issue.errors.find((errors) => !errors.some(isMisfit));
    return branch
      ? flattened(branch.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })))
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
      foreignTypes.get(type.endsWith("[]") ? "list" : type) ?? suggest(type, known),
    );
  } else {
    problems.report(
      "invalid-value",
      place,
      `${name} cannot be ${input === null ? "empty" : quote(input)}`,
      shapeHint(path, place.text) ?? expectation(issue),
    );
  }
}

function reportKey(key: string, known: string[], parent: Place, problems: Problems): void {
  const { node } = parent.at(key);
  const place = parent.at(key).key;
  if (node.kind === "null" && parent.source.text[parent.node.start] === "{") {
    const hint = "inside { }, a text that holds a comma needs quotes around it";
    problems.report("unknown-key", place, `unknown key ${code(key)}`, hint);
  } else if (known.includes("include") && !known.includes("name")) {
    const hint = `an included file holds only ${known.slice(1).map(code).join(", ")}`;
    problems.report("unknown-key", place, `unknown key ${code(key)}`, hint);
  } else {
    const foreign = known.includes("fields") ? foreignKeys.get(key) : undefined;
    problems.report(
      "unknown-key",
      place,
      `unknown key ${code(key)}`,
      foreign ?? suggest(key, known),
    );
  }
}

/** For the shorthands that people expect, and that the language does not have. */
function shapeHint(path: PropertyKey[], written: string): string | undefined {
  const where = path.slice(2).join(".");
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
