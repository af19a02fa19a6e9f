import { quote } from "../../text/wording.js";
import { DataError } from "../data-error.js";
import type { Environment, ScalarFunction, Signature } from "../functions/define.js";
import { scalars } from "../functions/index.js";
import { refuse } from "../query-error.js";
import { type Call, type Constant, constant, type Expression } from "../tree.js";
import type { SqlType } from "../types.js";

// PostgreSQL's rules for types. Where it would refuse something that has only one meaning, these
// accept it.

export function isUntyped(node: Expression): node is Constant {
  return node.kind === "constant" && node.isUntyped === true;
}

export function callOf({ id, returns }: ScalarFunction, args: readonly Expression[]): Call {
  return { kind: "call", type: returns, id, args };
}

function widens(from: SqlType, to: SqlType): boolean {
  return from === to || scalars.find(`${from}::${to}`)?.isImplicit === true;
}

function literalAs(type: SqlType, { value }: Constant, environment: Environment) {
  if (value === null || type === "text") return constant(type, value);
  try {
    const cast = scalars.get(`text::${type === "integer" ? "bigint" : type}`);
    return constant(type, cast.evaluate(environment, [value]));
  } catch (error) {
    if (error instanceof DataError) return undefined;
    throw error;
  }
}

const examples: Partial<Record<SqlType, string>> = {
  date: " Write '2026-03-01', or current_date.",
  timestamp: " Write '2026-03-01 09:30'.",
  timestamptz: " Write '2026-03-01 09:30', or now().",
  interval: " Write interval '3 days'.",
};

/** Converts a value as `cast` does. */
export function castTo(type: SqlType, node: Expression, environment: Environment): Expression {
  if (isUntyped(node))
    return (
      literalAs(type, node, environment) ??
      refuse(`${quote(node.value)} is not a valid ${type}.${examples[type] ?? ""}`)
    );
  if (node.type === type) return node;
  const cast = scalars.find(`${node.type}::${type}`);
  return cast ? callOf(cast, [node]) : refuse(`The type ${node.type} cannot be cast to ${type}.`);
}

/** Converts a value where `place` needs this type. */
export function expectType(
  type: SqlType,
  node: Expression,
  place: string,
  environment: Environment,
): Expression {
  if (isUntyped(node) || widens(node.type, type)) return castTo(type, node, environment);
  return refuse(`In ${place}, the type must be ${type} and not ${node.type}.`);
}

/** Other dialects write a boolean as 0 or 1. */
const isBit = (node: Expression) =>
  node.kind === "constant" && node.type === "integer" && /^[01]$/.test(String(node.value));

/** Converts values to the one type that holds them all. */
export function unify(
  nodes: readonly Expression[],
  place: string,
  environment: Environment,
): Expression[] {
  const hasBoolean = nodes.some((it) => it.type === "boolean");
  const typed = nodes.filter((it) => !isUntyped(it) && !(hasBoolean && isBit(it)));
  const types = [...new Set(typed.map((it) => it.type))];
  const common =
    types.length === 0 ? "text" : types.find((to) => types.every((it) => widens(it, to)));
  if (!common)
    refuse(`In ${place}, ${types.join(" and ")} do not match. Cast one, as in x::${types[0]}.`);
  return nodes.map((it) => castTo(common, it, environment));
}

const preferredTypes: readonly SqlType[] = ["text", "float", "timestamptz", "interval", "boolean"];

type Overload = Signature & { readonly isVariadic?: boolean };

const parameterAt = ({ parameters }: Overload, at: number) =>
  parameters[Math.min(at, parameters.length - 1)] ?? "text";

/** A higher number at an earlier place wins. Returns undefined if the arguments do not fit. */
function rank(entry: Overload, args: readonly Expression[]): number[] | undefined {
  const { length } = entry.parameters;
  if (entry.isVariadic ? args.length < length : args.length !== length) return undefined;
  const pairs = args.map((node, at) => ({ node, to: parameterAt(entry, at) }));
  const typed = pairs.filter(({ node }) => !isUntyped(node));
  const untyped = pairs.filter(({ node }) => isUntyped(node));
  const narrowed = typed.filter(({ node, to }) => node.type === "bigint" && to === "integer");
  if (typed.some((it) => !widens(it.node.type, it.to) && !narrowed.includes(it))) return undefined;
  const isOperator = !/^\w/.test(entry.name);
  const likeOthers = untyped.filter(({ to }) => typed.some(({ node }) => node.type === to));
  return [
    -narrowed.length,
    typed.filter(({ node, to }) => node.type === to).length,
    isOperator ? likeOthers.length : 0,
    typed.filter(({ node, to }) => node.type !== to && preferredTypes.includes(to)).length,
    untyped.filter(({ to }) => to === "text").length,
    untyped.filter(({ to }) => preferredTypes.includes(to)).length,
  ];
}

/** Picks the entry that fits the arguments best, and converts them for it. */
export function resolveOverload<Entry extends Overload>(
  entries: readonly Entry[],
  args: readonly Expression[],
  environment: Environment,
): { entry: Entry; args: Expression[] } | undefined {
  const ranked = entries
    .flatMap((entry) => {
      const score = rank(entry, args);
      return score ? [{ entry, score }] : [];
    })
    .sort((a, b) => b.score.map((it, at) => it - (a.score[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ entry }) => entry);
  const readsLiterals = (entry: Entry) =>
    args.every((it, at) => !isUntyped(it) || literalAs(parameterAt(entry, at), it, environment));
  const entry = ranked.find(readsLiterals) ?? ranked[0];
  return (
    entry && { entry, args: args.map((it, at) => castTo(parameterAt(entry, at), it, environment)) }
  );
}

/** Says what a function or an operator takes, when nothing fits. */
export function refuseArguments(
  name: string,
  entries: readonly Signature[],
  args: readonly Expression[],
): never {
  const given = args.map((it) => it.type).join(", ");
  const sameCount = entries.filter((it) => it.parameters.length === args.length);
  const sharing = sameCount.filter((it) => args.some(({ type }) => it.parameters.includes(type)));
  const offered = [sharing, sameCount, entries].find((it) => it.length > 0) ?? [];
  const forms = offered.slice(0, 6).map((it) => `(${it.parameters.join(", ")})`);
  const written = name === "~~" ? "like" : name === "~~*" ? "ilike" : name;
  return refuse(
    `${written} does not take (${given}). It takes ${forms.join(", ")}; cast with x::type.`,
  );
}
