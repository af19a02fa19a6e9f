import { code } from "../diagnostics/diagnostic.js";
import { enginesOf, keepsDataFiles } from "../engines/storages.js";
import { dependentsOf } from "../runtime/rules/dependents.js";
import { hasRules } from "../runtime/rules/local.js";
import { isKeyword, type Token, tokensOf } from "../runtime/schema/sql-tokens.js";
import { columnOf } from "../runtime/values/table.js";
import type { Problems } from "../spec/problems.js";
import type { Entity, Storage } from "./model.js";
import type { SqlTool } from "./tools/tool.js";

// A `sql` tool bypasses the store, so it may not do anything that needs the store's rules.

/** Returns the names, in lower case, of the tables that a statement writes to. */
function writtenTables(tokens: readonly Token[]): string[] {
  return tokens.flatMap((token, at) => {
    const isWrite = isKeyword(token, "insert", "replace", "into", "update", "delete", "truncate");
    if (!isWrite) return [];
    // A few words may come before the name, as in `update or ignore main.rooms`. MySQL needs no
    // `into`, and its `delete` may name an alias before `from`.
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
function ruleOwnerOf(entity: Entity, all: readonly Entity[]): Entity | undefined {
  const { table } = entity;
  if (hasRules(table) || table.softDelete !== undefined) return entity;
  const isDependency = ({ table: owner }: Entity) =>
    (owner.checks ?? []).some((it) => dependentsOf(owner, it).some((on) => on.table === table));
  const isReferred = ({ table: target }: Entity) =>
    target.softDelete !== undefined &&
    Object.values(table.fields).some(({ ref }) => ref?.table() === target);
  return all.find((it) => isDependency(it) || isReferred(it));
}

export function checkDialects(
  { name, place, statements, writes }: SqlTool,
  types: Storage["types"],
  entities: readonly Entity[],
  problems: Problems,
): void {
  const report = (message: string) => problems.report("invalid-tool", place.at("sql").key, message);
  if (entities.length === 0) report("a server without entities has no database for SQL");
  if (writes && keepsDataFiles(types))
    report(`${code(name)} writes with SQL, which would not reach the files of file storage`);
  for (const { name: dialect } of enginesOf(types)) {
    if (statements[dialect] === undefined) report(`${code(name)} has no statement for ${dialect}`);
  }
}

export function checkRawSql(tool: SqlTool, entities: readonly Entity[], problems: Problems): void {
  const place = tool.place.at("sql").key;
  const statements = Object.values(tool.statements).flatMap((it) => (it ? [tokensOf(it)] : []));
  for (const entity of entities) {
    const { table } = entity;
    const name = table.name.toLowerCase();
    const isWritten = tool.writes && statements.some((it) => writtenTables(it).includes(name));
    const ruleOwner = isWritten && ruleOwnerOf(entity, entities);
    const column = table.softDelete && columnOf(table, table.softDelete);
    const ignoresDeleted = (tokens: readonly Token[]) =>
      column !== undefined &&
      tokens.some((it) => it.kind !== "text" && nameOf(it) === name) &&
      !tokens.some((it) => nameOf(it) === column.toLowerCase());
    if (ruleOwner)
      problems.report(
        "invalid-tool",
        place,
        `${code(tool.name)} writes to ${code(table.name)} with SQL, which would go around the rules of ${code(ruleOwner.name)}`,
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
