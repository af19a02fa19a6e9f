import { createQueryId, type QueryCompiler, sql } from "kysely";
import type { Sql, SqlValue } from "./database.js";
import type { Dialect } from "./dialect.js";

/** Takes the values for the holes, in the order of their numbers. */
export type Template = (...values: (Sql | SqlValue)[]) => Sql;

class Hole {
  readonly at: number;

  constructor(at: number) {
    this.at = at;
  }
}

/** No name or literal can contain this character. */
const placeholder = "\0";

const templateCompilers = new WeakMap<Dialect["Compiler"], QueryCompiler>();

/** Returns the engine's compiler, changed to write the placeholder for each parameter. */
function templateCompilerFor({ Compiler }: Dialect): QueryCompiler {
  const cached = templateCompilers.get(Compiler);
  if (cached) return cached;
  const compiler = new (class extends Compiler {
    protected override getCurrentParameterPlaceholder(): string {
      return placeholder;
    }
  })();
  templateCompilers.set(Compiler, compiler);
  return compiler;
}

export function hole(at: number): Sql {
  return sql.val(new Hole(at));
}

/** Compiles a statement once, as that can take longer than running it. Its values stay bound. */
export function template(dialect: Dialect, statement: Sql): Template {
  const { sql: text, parameters } = templateCompilerFor(dialect).compileQuery(
    statement.toOperationNode(),
    createQueryId(),
  );
  const pieces = text.split(placeholder);
  const strings = Object.assign(pieces, { raw: pieces });
  return (...values) =>
    sql(strings, ...parameters.map((it) => (it instanceof Hole ? values[it.at] : it)));
}
