import { fieldsIn } from "./field-forms.js";
import { storedNameOf } from "./link-entities.js";
import type { ImportRecord, RememberedOptions } from "./record.js";
import { entriesOf, treeOf } from "./tree.js";

/** The tables and columns that the recorded imports had. What a spec lacks of them, its author removed. */
export class ImportedTables {
  /** The options with which the database itself was imported, if it was. */
  readonly options: RememberedOptions | undefined;
  readonly #labels: ReadonlySet<string>;

  constructor(record: ImportRecord | undefined) {
    const imports = Object.values(record?.sources ?? {});
    const labels = imports.flatMap(({ draft, absent = [] }) => [
      ...absent,
      ...entriesOf(draft["entities"]).flatMap(([name, entity]) => {
        const table = storedNameOf(name, treeOf(entity));
        const columns = fieldsIn(treeOf(entity)["fields"], "column");
        return [table, ...columns.map(({ stored }) => `${table}.${stored}`)];
      }),
    ]);
    this.options = imports.find(({ kind }) => kind === "database")?.options;
    this.#labels = new Set(labels.map((it) => it.toLowerCase()));
  }

  hasTable(table: string): boolean {
    return this.#labels.has(table.toLowerCase());
  }

  hasColumn(table: string, column: string): boolean {
    return this.hasTable(`${table}.${column}`);
  }
}
