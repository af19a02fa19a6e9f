import type { Field, Fields } from "../../values/field.js";
import { memberOf } from "../../values/path-parser.js";
import { DataError } from "../data-error.js";
import { Lineage } from "../lineage.js";
import { splitAtParameters } from "../parameters.js";
import { maxNesting, type Parser, tooDeep } from "../parser.js";
import { indexOfByte, located, QueryError, refuse } from "../query-error.js";
import type { Schema } from "../schema.js";
import type { BoundQuery } from "../tree.js";
import { nameAdvice } from "./advice.js";
import { refuseOpaque } from "./documents.js";
import { bindExpression } from "./expressions.js";
import type { Binder, Scope } from "./scope.js";
import { bindSelect } from "./select.js";
import { SizeLimit } from "./size.js";
import { locationOf } from "./syntax.js";

export interface BindOptions {
  readonly schema: Schema;
  /** An IANA name. */
  readonly timeZone: string;
  /** What `:name` can stand for. Without this, the text has no inputs. */
  readonly inputs?: Fields | undefined;
}

/** Resolves a query's names and types. Throws a `QueryError`, whose position is an index of `text`. */
export function bindQuery(parse: Parser, text: string, options: BindOptions): BoundQuery {
  try {
    const { numbered, inputs } = withNumberedInputs(text, options.inputs);
    const statement = parse(numbered);
    const binder = createBinder(options, inputs);
    const scope: Scope = {
      binder,
      outer: undefined,
      commonTables: [],
      relations: [],
      columns: [],
      clause: "",
    };
    const { select, names } = binder.select(statement, scope, 0);
    return { names: names.map((it) => it.name), select };
  } catch (error) {
    if (error instanceof QueryError) error.position = indexOfByte(text, error.position ?? 0);
    throw error;
  }
}

/** The parser knows only `$1`, so each `:name` becomes that, padded to keep all positions. */
export function withNumberedInputs(text: string, fields: Fields | undefined) {
  const inputs = new Map<number, { name: string; field: Field }>();
  let position = 0;
  const parts = (fields ? splitAtParameters(text) : [text]).map((name, at) => {
    const part = at % 2 === 0 ? name : "$1".padEnd(name.length + 1);
    if (fields && at % 2 === 1) {
      const field = memberOf(fields, name);
      if (!field)
        refuse(
          `There is no input ${name}.${nameAdvice(name, Object.keys(fields), "inputs")}`,
          position,
        );
      inputs.set(position, { name, field });
    }
    position += Buffer.byteLength(part);
    return part;
  });
  return { numbered: parts.join(""), inputs };
}

export function createBinder({ schema, timeZone }: BindOptions, inputs: Binder["inputs"]): Binder {
  const lineage = new Lineage(Object.fromEntries(schema.map((it) => [it.name, it.table])));
  const size = new SizeLimit(lineage);
  let [lastId, depth] = [0, 0];

  function nested<T>(levels: number, position: number | undefined, bind: () => T): T {
    return located(position, () => {
      // The innermost value is a level too, though it nests nothing.
      if (depth > maxNesting) refuse(tooDeep);
      depth += levels;
      try {
        return bind();
      } catch (error) {
        throw error instanceof DataError ? new QueryError(error.message) : error;
      } finally {
        depth -= levels;
      }
    });
  }

  const binder: Binder = {
    schema,
    environment: { timeZone },
    lineage,
    inputs,
    mentions: new WeakMap(),
    nextId: () => ++lastId,
    anyValue: (node, scope, nesting = 1) =>
      nested(nesting, locationOf(node), () => {
        const value = bindExpression(node ?? refuse("A value is missing."), scope);
        size.check(value);
        return value;
      }),
    value(node, scope, nesting) {
      const value = binder.anyValue(node, scope, nesting);
      const origin = lineage.opaqueOriginOf(value);
      return origin ? located(locationOf(node), () => refuseOpaque(origin)) : value;
    },
    select: (statement, outer, nesting = 1) =>
      nested(nesting, locationOf(statement.targetList?.[0]), () => {
        const bound = bindSelect(statement, outer);
        size.check(bound.select);
        return bound;
      }),
  };
  return binder;
}
