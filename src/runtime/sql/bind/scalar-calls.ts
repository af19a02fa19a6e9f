import { shorten } from "../../text/wording.js";
import type { Environment } from "../functions/define.js";
import { aggregates, scalars } from "../functions/index.js";
import { foldConstants } from "../plan/fold.js";
import { refuse } from "../query-error.js";
import { type Constant, constant, type Expression, itemAt, logic } from "../tree.js";
import { isSqlType } from "../types.js";
import { functionAdvice } from "./advice.js";
import { callOf, castTo, refuseArguments, resolveOverload } from "./coercion.js";

export const now: Expression = { kind: "now", type: "timestamptz" };

/** Returns the value of an expression that depends on no row, input or time. */
export function literalOf(node: Expression, environment: Environment): Constant | undefined {
  const folded = foldConstants(node, environment);
  return folded.kind === "constant" ? folded : undefined;
}

/** Calls an entry of the table of functions and operators. */
export function applyFunction(
  name: string,
  given: readonly Expression[],
  environment: Environment,
): Expression {
  const entries = scalars.named(name);
  const { entry, args } =
    resolveOverload(entries, given, environment) ?? refuseArguments(name, entries, given);
  for (const at of entry.literals ?? [])
    args[at] =
      literalOf(itemAt(args, at), environment) ??
      refuse(`Argument ${at + 1} of ${name} must be a literal.`);
  const literals = args.map((it) =>
    it.kind === "constant" && it.value !== null ? String(it.value) : undefined,
  );
  const problem = entry.check?.(...literals);
  return problem === undefined ? callOf(entry, args) : refuse(problem);
}

type Rewrite = (args: readonly Expression[], environment: Environment) => Expression | undefined;

/** `concat` writes a value as a result shows it, which differs from a cast for a boolean. */
function shownAsText(node: Expression, environment: Environment): Expression {
  if (node.type !== "boolean") return castTo("text", node, environment);
  const [yes, no, unknown] = [constant("text", "t"), constant("text", "f"), constant("text", null)];
  return logic("case", node, yes, logic("not", node), no, unknown);
}

const concatenation =
  (name: string): Rewrite =>
  (args, environment) =>
    applyFunction(
      name,
      args.map((it) => shownAsText(it, environment)),
      environment,
    );

const currentTime: Rewrite = (args) => (args.length === 0 ? now : undefined);

/** Calls that stand for something else. One that returns undefined is looked up as it is. */
const rewrites: Readonly<Record<string, Rewrite>> = {
  now: currentTime,
  transaction_timestamp: currentTime,
  statement_timestamp: currentTime,
  concat: concatenation("concat"),
  concat_ws: concatenation("concat_ws"),
  age: (args, environment) =>
    args.length === 1
      ? applyFunction("age", [castTo("date", now, environment), ...args], environment)
      : undefined,
};

const isPublic = (name: string) => /^[a-z]/.test(name) && name !== "cast";

export function callFunction(
  name: string,
  args: readonly Expression[],
  environment: Environment,
): Expression {
  const rewritten = Object.hasOwn(rewrites, name) ? rewrites[name]?.(args, environment) : undefined;
  if (rewritten) return rewritten;
  if (isPublic(name) && scalars.named(name).length > 0)
    return applyFunction(name, args, environment);
  if (name === "date" && args.length > 1)
    refuse("date takes one argument. Write current_date - interval '1 day'.");
  if (isSqlType(name) && args.length === 1) return castTo(name, itemAt(args, 0), environment);
  if (Object.hasOwn(rewrites, name)) refuse(`${name} takes no arguments.`);
  const known = [...scalars.entries, ...aggregates.entries].map((it) => it.name).filter(isPublic);
  return refuse(
    `There is no function ${shorten(name)}.${functionAdvice(name, ["count", ...known])}`,
  );
}
