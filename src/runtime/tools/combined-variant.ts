import { RoleCombination, type AccessNeeds } from "../access/role-combination.js";
import { type Field, type Fields, isRequired, mapFields } from "../values/field.js";
import { parseMetric } from "../values/metrics.js";
import { queryNote } from "./query-note.js";
import type { ToolVariant } from "./tool.js";

type Paths = { readonly [argument: string]: string };

/** Maps a tool's arguments to paths. Arguments that every role gets are omitted. */
export interface ToolNeeds extends AccessNeeds {
  /** The arguments that read a path, and those that write one. */
  readonly readArguments?: Paths;
  readonly writeArguments?: Paths;
  /** The arguments that hold children. Each comes as one of the roles has it. */
  readonly childArguments?: readonly string[];
  /** The arguments whose choices name paths. */
  readonly choiceArguments?: readonly ("sort" | "fields" | "group_by" | "metrics" | "clear")[];
  /** The paths that `query` searches. */
  readonly searched?: readonly string[];
}

/** Returns the variant that omits the least. */
export function widestVariant(variants: readonly ToolVariant[]): ToolVariant | undefined {
  const loss = ({ without = [], hidden = [], description }: ToolVariant) =>
    without.length + hidden.length + (description === undefined ? 0 : 1);
  return [...variants].sort((a, b) => loss(a) - loss(b))[0];
}

/**
 * Returns the variant for several roles together. Its text comes from one role's variant, so it
 * names no hidden field.
 */
export function combinedVariant(
  allArguments: Fields,
  needs: ToolNeeds,
  roles: readonly string[],
  variants: readonly ToolVariant[],
): ToolVariant | undefined {
  const combination = new RoleCombination(needs, roles);
  if (!combination.isUsable) return undefined;
  const metrics = "group_by" in allArguments ? (allArguments["metrics"]?.values ?? ["count"]) : [];
  const input = mapFields(allArguments, (field, name) =>
    needs.childArguments?.includes(name)
      ? widestChildren(field, name, variants)
      : argumentFor(combination, needs, field, name, metrics),
  );
  if ("group_by" in allArguments && !input["group_by"])
    for (const name of ["sort", "limit", "cursor"]) delete input[name];
  const without = Object.keys(allArguments).filter((name) => !(name in input));
  if (
    Object.entries(allArguments).some(
      ([name, field]) => without.includes(name) && isRequired(field),
    )
  )
    return undefined;
  const paths = [
    ...Object.keys({ ...needs.table.fields, ...needs.table.computed }),
    ...(needs.returns ?? []),
  ];
  return {
    ...(widestVariant(variants) ?? {
      description: needs.summary,
      changedBy: {},
      foundBy: {},
      pagedBy: {},
      help: {},
    }),
    input,
    without,
    hidden: paths.filter((path) => !combination.shows(path)),
    partial: paths.filter((path) => !combination.showsAlways(path)),
  };
}

function widestChildren(
  field: Field,
  name: string,
  variants: readonly ToolVariant[],
): Field | undefined {
  const size = ({ fields = {} }: Field) => Object.keys(fields).length;
  return variants
    .flatMap(({ without, input }) => (without?.includes(name) ? [] : [input?.[name] ?? field]))
    .sort((a, b) => size(b) - size(a))[0];
}

function argumentFor(
  combination: RoleCombination,
  { readArguments = {}, writeArguments = {}, choiceArguments = [], searched }: ToolNeeds,
  field: Field,
  name: string,
  metrics: readonly string[],
): Field | undefined {
  const [read, written] = [readArguments, writeArguments].map((it) =>
    Object.hasOwn(it, name) ? it[name] : undefined,
  );
  if (read !== undefined) return combination.shows(read) ? field : undefined;
  if (written !== undefined) {
    if (!combination.mayWrite(written)) return undefined;
    // A default that is filled in here would count as written. The store fills in the same one.
    const { default: fallback, ...rest } = field;
    return fallback !== undefined && combination.writeExcludesRole(written)
      ? { ...rest, optional: true }
      : field;
  }
  if (name === "query" && searched) {
    const shown = searched.filter((path) => combination.shows(path));
    return shown.length > 0 ? { ...field, description: queryNote(shown) } : undefined;
  }
  return choiceArguments.some((it) => it === name)
    ? withChoices(combination, field, name, metrics)
    : field;
}

function withChoices(
  combination: RoleCombination,
  field: Field,
  name: string,
  metrics: readonly string[],
): Field | undefined {
  const values = (field.values ?? []).filter((choice) => {
    if (name === "clear") return combination.mayWrite(choice);
    const column = choice.replace(/^-/, "");
    if (name !== "metrics" && !(name === "sort" && metrics.includes(column)))
      return combination.shows(column);
    const path = parseMetric(column)?.path;
    return path === undefined || combination.shows(path);
  });
  const [first] = values;
  if (first === undefined || (name === "metrics" && values.length === 1)) return undefined;
  // The first choice is the default.
  return { ...field, values, ...(field.default !== undefined && { default: first }) };
}
