import { keptTables } from "../database/migration/changes.js";
import { identifier } from "../runtime/schema/layout.js";
import { ruleMarker } from "../runtime/schema/rule-objects.js";
import { ruleTexts } from "../surface/rule-texts.js";
import type { SchemaDifference, TablePair } from "./pairs.js";

/** Returns a migration's comments on the rules that it adds and removes. The server acts on them. */
export function ruleLines({ tables }: SchemaDifference): string[] {
  return tables.flatMap(({ entity, old }) => {
    const [before, after] = [old?.rules ?? [], ruleTexts(entity.table)];
    return [
      ...before.flatMap((it) =>
        after.includes(it) ? [] : [`-- no longer for ${entity.name}: ${it}`],
      ),
      ...after.flatMap((it) =>
        before.includes(it) ? [] : [`${ruleMarker}for ${entity.name}: ${it}`],
      ),
    ];
  });
}

/** Whether the field that marked deleted records no longer does, so that they would be back. */
export function losesSoftDelete({ old, next, pairs }: TablePair): boolean {
  const successor = pairs.find(({ name }) => name === next.softDelete);
  return old?.softDelete !== undefined && successor?.oldName !== old.softDelete;
}

/** Returns the statements that remove such records. */
export function purgeStatements(difference: SchemaDifference): string[] {
  return keptTables(difference)
    .filter(losesSoftDelete)
    .map(({ old: { name, columns, softDelete = "" } }) => {
      const column = identifier(columns[softDelete]?.name ?? softDelete);
      return `delete from ${identifier(name)} where ${column} is not null`;
    });
}
