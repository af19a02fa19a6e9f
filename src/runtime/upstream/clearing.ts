import { ToolError } from "../common/errors.js";
import { joinList } from "../text/wording.js";
import type { Checker } from "../values/check.js";
import { isObject, isValues, type Json, textOf, type Values } from "../values/json.js";
import { splitPath } from "../values/paths.js";
import type { Operation, WireFormat } from "./operation.js";

/** Returns the arguments with the API's value for "empty" at each path that the caller clears. */
export function withCleared(
  { parameters, clear }: Operation,
  input: Values,
  checker: Checker,
): Values {
  if (clear === undefined) return input;
  const paths = [...new Set([input[clear] ?? []].flat().map(textOf))];
  const put = (
    path: string,
    steps: readonly string[],
    parts: WireFormat["parts"],
    values: Values,
  ): Values => {
    const [name = "", ...rest] = steps;
    const [format, given] = [parts?.[name], values[name]];
    const refuse = (reason: string) => {
      checker.report(clear, `${path} ${reason}`);
      return values;
    };
    if (rest.length === 0) {
      if (format?.empty === undefined) return refuse("cannot be emptied");
      if (given !== undefined) return refuse("also has a value; either give it or clear it");
      return { ...values, [name]: format.empty };
    }
    const prefix = splitPath(path).slice(0, -rest.length).join(".");
    const isCleared = (part: string) =>
      paths.some((it) => `${it}.`.startsWith(`${prefix}.${part}.`));
    if (given === undefined && !(format?.requiredParts ?? []).every(isCleared))
      return refuse(`is sent with the rest of ${name}; give that too`);
    return { ...values, [name]: put(path, rest, format?.parts, isValues(given) ? given : {}) };
  };
  // Clearing an object also clears its parts.
  return paths
    .filter((path) => !paths.some((it) => path.startsWith(`${it}.`)))
    .reduce((values, path) => put(path, splitPath(path), parameters, values), input);
}

/**
 * An argument that is null counts as left out, because some hosts send null for all of those. If that
 * leaves nothing to change, the caller meant to empty a field, and must not be told of a success.
 */
export function refuseLostNulls(
  { parameters = {}, clear }: Operation,
  args: Record<string, unknown>,
  input: Values,
): void {
  const body = Object.entries(parameters).filter(([, it]) => it.in === "body");
  const isGiven = (value: Json | undefined) => value !== undefined;
  const hasCleared = clear !== undefined && [input[clear] ?? []].flat().length > 0;
  if (hasCleared || body.some(([name]) => isGiven(input[name]))) return;
  const lost = body.filter(([name, it]) => !it.sendNull && holdsBlank(args[name]));
  if (lost.length === 0) return;
  const names = joinList(
    lost.map(([name]) => name),
    "and",
  );
  const advice = clear === undefined ? "" : ` To empty a field, name it in ${clear}.`;
  throw new ToolError(
    "invalid_input",
    `Nothing to change: without a value, ${names} would stay the same.${advice}`,
  );
}

function holdsBlank(value: unknown): boolean {
  return (
    value === null || value === "" || (isObject(value) && Object.values(value).some(holdsBlank))
  );
}
