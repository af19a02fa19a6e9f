import { code } from "../diagnostics/diagnostic.js";
import { dependentsOf } from "../runtime/rules/dependents.js";
import { hasRules } from "../runtime/rules/local.js";
import { isKeyword, type Token, tokensOf } from "../runtime/schema/sql-tokens.js";
import { columnOf } from "../runtime/values/table.js";
import type { Problems } from "../spec/problems.js";
import type { Entity } from "./model.js";
import type { SqlTool } from "./tools/tool.js";

// A `sql` tool goes around the store, so it may not do what only the store would do right.

/** Returns the names, in lower case, of the tables that a statement writes to. */
function writtenTables(tokens: readonly Token[]): string[] {
  return tokens.flatMap((token, at) => {
    const isTarget =
      isKeyword(token, "into", "update", "truncate") ||
      (isKeyword(token, "from") && isKeyword(tokens[at - 1], "delete"));
    if (!isTarget) return [];
    // A few words may come before the name, as in `update or ignore main.rooms`.
    const end = tokens.findIndex(
      (it, next) => next > at && isKeyword(it, "set", "(", "where", "using", "select", "values"),
    );
    return tokens.slice(at + 1, end === -1 ? undefined : end).map(nameOf);
  });
}

/** SQLite also takes a string for a name. */
function nameOf({ kind, value }: Token): string {
  return (kind === "text" ? value.slice(1, -1) : value).toLowerCase();
}

/** Returns the entity whose rules a write to this one could break. */
function guardOf(entity: Entity, all: readonly Entity[]): Entity | undefined {
  const { table } = entity;
  if (hasRules(table) || table.softDelete !== undefined) return entity;
  const isDependency = ({ table: owner }: Entity) =>
    (owner.checks ?? []).some((it) => dependentsOf(owner, it).some((on) => on.table === table));
  const isReferred = ({ table: target }: Entity) =>
    target.softDelete !== undefined &&
    Object.values(table.fields).some(({ ref }) => ref?.table() === target);
  return all.find((it) => isDependency(it) || isReferred(it));
}

export function checkRawSql(tool: SqlTool, entities: readonly Entity[], problems: Problems): void {
  const place = tool.place.at("sql").key;
  const statements = Object.values(tool.statements).flatMap((it) => (it ? [tokensOf(it)] : []));
  for (const entity of entities) {
    const { table } = entity;
    const name = table.name.toLowerCase();
    const isWritten = tool.writes && statements.some((it) => writtenTables(it).includes(name));
    const guard = isWritten && guardOf(entity, entities);
    const column = table.softDelete && columnOf(table, table.softDelete);
    const ignoresDeleted = (tokens: readonly Token[]) =>
      column !== undefined &&
      tokens.some((it) => it.kind !== "text" && nameOf(it) === name) &&
      !tokens.some((it) => nameOf(it) === column.toLowerCase());
    if (guard)
      problems.report(
        "invalid-tool",
        place,
        `${code(tool.name)} writes to ${code(table.name)} with SQL, which would go around the rules of ${code(guard.name)}`,
        "declare the write, with `upsert`, `many` or an `expression` if need be, or use the store in a custom tool",
      );
    else if (statements.some(ignoresDeleted))
      problems.report(
        "invalid-tool",
        place,
        `${code(tool.name)} would also read the deleted records of ${code(table.name)}`,
        `make it a \`report\`, or test \`${column} is null\``,
      );
  }
}
