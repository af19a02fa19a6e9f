import { createQueryId, type QueryCompiler, sql } from "kysely";
import type { Sql, SqlValue } from "./database.js";
import type { Dialect } from "./dialect.js";

/** Takes what goes into the holes, by their numbers. */
export type Template = (...fillings: (Sql | SqlValue)[]) => Sql;

class Hole {
  readonly at: number;

  constructor(at: number) {
    this.at = at;
  }
}

/** No name or literal can hold it. */
const gap = "\0";

const flatteners = new WeakMap<Dialect["Compiler"], QueryCompiler>();

/** Returns the engine's compiler, changed to leave a gap for each parameter. */
function flattenerOf({ Compiler }: Dialect): QueryCompiler {
  const known = flatteners.get(Compiler);
  if (known) return known;
  const flattener = new (class extends Compiler {
    protected override getCurrentParameterPlaceholder(): string {
      return gap;
    }
  })();
  flatteners.set(Compiler, flattener);
  return flattener;
}

export function hole(at: number): Sql {
  return sql.val(new Hole(at));
}

/** Compiles a statement once, as that can take longer than running it. Its values stay bound. */
export function template(dialect: Dialect, statement: Sql): Template {
  const { sql: text, parameters } = flattenerOf(dialect).compileQuery(
    statement.toOperationNode(),
    createQueryId(),
  );
  const pieces = text.split(gap);
  const strings = Object.assign(pieces, { raw: pieces });
  return (...fillings) =>
    sql(strings, ...parameters.map((it) => (it instanceof Hole ? fillings[it.at] : it)));
}
