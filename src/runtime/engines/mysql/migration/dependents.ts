import { sql } from "kysely";
import type { Database } from "../../../query/database.js";
import { DependentObjectsError } from "../../../schema/apply.js";
import { tokensOf } from "../../../schema/sql-tokens.js";
import type { Statement } from "./statements.js";

// MySQL lets a view or a trigger break when what it names is renamed or dropped, and drops a
// column's indexes without being asked.

interface Dependent {
  readonly name: string;
  readonly kind: "view" | "trigger" | "foreign key" | "index";
  /** The table that it is attached to. */
  readonly owner: string;
  /** The tables that it names, and all its names, in lower case. */
  readonly tables: readonly string[];
  readonly names: readonly string[];
}

/** Returns a reader of the catalog's rows for views or triggers, which finds the names in their SQL. */
function fromDefinition(kind: "view" | "trigger") {
  return ([name = "", owner = "", text = ""]: string[]): Dependent => {
    const names = tokensOf(text).map((it) => (it.kind === "text" ? "" : it.value.toLowerCase()));
    return { name, kind, owner, tables: names.filter((_, at) => isTableAt(names, at)), names };
  };
}

/** After a bracket or a comma, only a name that has its database before it counts as a table. */
function isTableAt(tokens: readonly string[], at: number): boolean {
  if (tokens[at + 1] === ".") return false;
  const keywords = ["from", "join", "into", "update"];
  return tokens[at - 1] === "."
    ? [...keywords, "(", ","].includes(tokens[at - 3] ?? "")
    : keywords.includes(tokens[at - 1] ?? "");
}

/** What others have added to the database, as it is before a migration. */
export class Dependents {
  #all: Dependent[];

  /** `isOwn` recognizes the indexes and constraints that migrations have created. */
  static async of(database: Database, isOwn: (name: string) => boolean): Promise<Dependents> {
    const read = async (statement: ReturnType<typeof sql>) =>
      (await database.query(statement)).map((row) => row.map(String));
    const views = await read(
      sql`select table_name, '', view_definition from information_schema.views where table_schema = database()`,
    );
    const triggers = await read(sql`
      select trigger_name, event_object_table, action_statement from information_schema.triggers where trigger_schema = database()`);
    const keys = await read(sql`
      select constraint_name, table_name, referenced_table_name, referenced_column_name
      from information_schema.key_column_usage where referenced_table_schema = database()`);
    const indexes = await read(sql`
      select index_name, table_name, column_name from information_schema.statistics
      where table_schema = database() and index_name <> 'PRIMARY'`);
    const attached: Dependent[] = [
      ...keys.map(([name = "", owner = "", table = "", column = ""]) => ({
        name,
        kind: "foreign key" as const,
        owner,
        tables: [table.toLowerCase()],
        names: [column.toLowerCase()],
      })),
      ...indexes.map(([name = "", owner = "", column = ""]) => ({
        name,
        kind: "index" as const,
        owner,
        tables: [],
        names: [column.toLowerCase()],
      })),
    ];
    return new Dependents([
      ...views.map(fromDefinition("view")),
      ...triggers.map(fromDefinition("trigger")),
      ...attached.filter(({ name }) => !isOwn(name)),
    ]);
  }

  private constructor(all: Dependent[]) {
    this.#all = all;
  }

  /** Takes each statement in turn, and throws at one that would break or drop something. */
  follow({
    step,
    table = "",
    words,
    dropsKey,
    dropped,
    removedNames,
    isForeignKey,
  }: Statement): void {
    if (
      step.kind === "drop object" ||
      step.kind === "drop constraint" ||
      isForeignKey ||
      words.includes("index")
    )
      this.#all = this.#all.filter(({ name }) => !words.includes(name));
    const isNamed = ({ tables }: Dependent) => tables.includes(table.toLowerCase());
    const isText = ({ kind }: Dependent) => kind === "view" || kind === "trigger";
    if (step.kind === "drop table") {
      this.#all = this.#all.filter(({ owner }) => owner !== table);
      this.#refuse(`the table ${table}`, isNamed);
    }
    if (dropsKey) this.#refuse(`the key of ${table}`, (it) => !isText(it) && isNamed(it));
    for (const column of new Set([...dropped, ...removedNames]))
      this.#refuse(
        `the column ${table}.${column}`,
        (it) =>
          (isText(it) ? removedNames : dropped).includes(column) &&
          (isNamed(it) || (it.owner === table && it.kind !== "foreign key")) &&
          it.names.includes(column.toLowerCase()),
      );
    if (step.kind === "rename table") {
      this.#refuse(`the table ${table}`, (it) => isText(it) && isNamed(it));
      this.#all = this.#all.map((it) => ({
        ...it,
        owner: it.owner === table ? step.to : it.owner,
        tables: isNamed(it) ? [step.to.toLowerCase()] : it.tables,
      }));
    }
    if (step.kind === "rename column")
      this.#all = this.#all.map((it) =>
        !isText(it) &&
        (it.kind === "index" ? it.owner === table : isNamed(it)) &&
        it.names.includes(step.name.toLowerCase())
          ? { ...it, names: [step.to.toLowerCase()] }
          : it,
      );
  }

  #refuse(target: string, isBroken: (dependent: Dependent) => boolean): void {
    const broken = this.#all.filter(isBroken).map(({ kind, name }) => `the ${kind} ${name}`);
    if (broken.length > 0) throw new DependentObjectsError(target, [...new Set(broken)]);
  }
}
