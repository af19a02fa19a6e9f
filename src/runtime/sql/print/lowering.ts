import { constant, type Expression, itemAt, logic, type Select } from "../tree.js";
import { type Mapper, mapClauses, mapParts } from "../walk.js";
import { withoutCorrelatedSource } from "./correlation.js";
import type { Feature } from "./spelling.js";

// Rewrites the forms that an engine lacks into others with the same result.

type Lacks = ReadonlySet<Feature>;

function mapperFor(lacks: Lacks): Mapper {
  const mapper: Mapper = {
    expression: (it) => lowered(mapParts(it, mapper), lacks),
    select(it) {
      const select = mapClauses(it, mapper);
      return lacks.has("correlated source") ? withoutCorrelatedSource(select) : select;
    },
  };
  return mapper;
}

export function lowerSelect(select: Select, lacks: Lacks | undefined): Select {
  return lacks ? mapperFor(lacks).select(select) : select;
}

export function lowerExpression(node: Expression, lacks: Lacks | undefined): Expression {
  return lacks ? mapperFor(lacks).expression(node) : node;
}

const one = constant("integer", 1n);

function lowered(node: Expression, lacks: Lacks): Expression {
  if (node.kind === "aggregate" && node.filter && lacks.has("aggregate filter")) {
    // Every aggregate skips the rows whose first argument is null.
    const [first = one, ...rest] = node.args;
    const kept = logic("case", node.filter, first, constant(first.type, null));
    return { ...node, filter: undefined, args: [kept, ...rest] };
  }
  const hasDefault = node.kind === "window" && node.args.length === 3;
  if (hasDefault && lacks.has("lag default")) {
    const at = (value: Expression): Expression => ({
      ...node,
      type: value.type,
      args: [value, itemAt(node.args, 1)],
    });
    return logic("case", logic("is null", at(one)), itemAt(node.args, 2), at(itemAt(node.args, 0)));
  }
  return node;
}
