import { createQueryId, DefaultQueryCompiler, sql } from "kysely";
import type { Sql, SqlValue } from "./database.js";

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

class Flattener extends DefaultQueryCompiler {
  protected override getCurrentParameterPlaceholder(): string {
    return gap;
  }
}

const flattener = new Flattener();

export function hole(at: number): Sql {
  return sql.val(new Hole(at));
}

/** Compiles a statement once, which costs more than SQLite takes to run it. Its values stay bound. */
export function template(statement: Sql): Template {
  const { sql: text, parameters } = flattener.compileQuery(
    statement.toOperationNode(),
    createQueryId(),
  );
  const pieces = text.split(gap);
  const strings = Object.assign(pieces, { raw: pieces });
  return (...fillings) =>
    sql(strings, ...parameters.map((it) => (it instanceof Hole ? fillings[it.at] : it)));
}
