import { ToolError } from "../common/errors.js";
import type { Selected } from "../select/run.js";
import { findNamed, type NamedTables, type Schema, schemaForRoles } from "../sql/schema.js";
import type { Reader, Selection } from "../store/selections.js";
import { nearest } from "../text/nearest.js";
import { joinList, quote } from "../text/wording.js";
import type { ToolVariant } from "../tools/tool.js";
import { textOf, type Values } from "../values/json.js";
import { type Descriptions, schemaText, sqlName } from "./schema-text.js";

export interface ExplorerDefinition {
  readonly tables: NamedTables;
  readonly descriptions?: Descriptions;
  /** An IANA name. */
  readonly timeZone: string;
  readonly maxRows: number;
  /** The tool that gives the columns, where they are too many for this one's definition. */
  readonly describedBy?: string | undefined;
}

/** About 1,500 tokens. */
const maxSchemaChars = 6500;

/** Runs a caller's own queries over some entities, and tells each caller what it can name. */
export class EntityExplorer implements Selection<Selected> {
  readonly definition: ExplorerDefinition;

  constructor(definition: ExplorerDefinition) {
    this.definition = definition;
  }

  /** The schema stands in the argument's description, because hosts cut a tool's description short. */
  input(roles?: readonly string[]): { sql: { type: "string"; description: string } } {
    const schema = this.#schemaFor(roles);
    const names = schema.map(({ name }) => sqlName(name)).join(" ");
    const description = this.isLarge(roles)
      ? `Get the columns from ${this.definition.describedBy} first. Tables: ${names}`
      : this.#text(schema);
    return { sql: { type: "string", description } };
  }

  /** Whether the tool's definition has only the names of the tables. */
  isLarge(roles?: readonly string[]): boolean {
    return this.#text(this.#schemaFor(roles)).length > maxSchemaChars;
  }

  variantFor(roles: readonly string[]): ToolVariant | undefined {
    return this.#schemaFor(roles).length > 0 ? { input: this.input(roles) } : undefined;
  }

  /** Returns the lines of these tables, as a caller with these roles sees them. */
  describe(names: readonly string[], roles: readonly string[] | undefined): string {
    const schema = this.#schemaFor(roles);
    const tables = names.flatMap((name) => {
      const found = findNamed(schema, name.replace(/^"(.*)"$/, "$1"));
      if (found.length > 0) return found;
      const near = nearest(name, new Set(schema.map((it) => it.name)), 3);
      const advice = near.length > 0 ? ` Did you mean ${joinList(near, "or")}?` : "";
      throw new ToolError("invalid_input", `tables: there is no table ${quote(name)}.${advice}`);
    });
    return this.#text(schema, [...new Set(tables)]);
  }

  async run(reader: Reader, { sql = "" }: Values): Promise<Selected> {
    // The compiler and the parser are large, so a server starts without them.
    const { answer } = await import("./answer.js");
    return answer(reader, this.definition, textOf(sql));
  }

  #schemaFor(roles: readonly string[] | undefined): Schema {
    return schemaForRoles(this.definition.tables, roles);
  }

  #text(schema: Schema, shown?: Schema): string {
    return schemaText(schema, this.definition.descriptions ?? {}, shown);
  }
}
