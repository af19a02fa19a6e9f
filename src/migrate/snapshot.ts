import { z } from "zod";
import { type Column, type Layout, storedTypes } from "../runtime/schema/layout.js";
import { deleteRules } from "../runtime/values/field.js";

/** The version of the snapshot's own layout. */
export const snapshotFormat = 1;

/** The tables as the migrations so far leave them. */
export interface Snapshot {
  /** The last migration that mcpgen wrote. */
  readonly after: string;
  /** By entity. */
  readonly tables: { readonly [entity: string]: Layout };
}

const flag = z.literal(true).optional();

const column: z.ZodType<Column> = z.object({
  name: z.string(),
  type: z.enum(storedTypes),
  list: flag,
  optional: flag,
  increment: flag,
  references: z.object({ table: z.string(), onDelete: z.enum(deleteRules) }).optional(),
  parts: z.lazy(() => z.record(z.string(), column)).optional(),
});

const names = z.array(z.string());

export const snapshotSchema = z.object({
  format: z.literal(snapshotFormat),
  after: z.string(),
  tables: z.record(
    z.string(),
    z.object({
      name: z.string(),
      key: names,
      columns: z.record(z.string(), column),
      unique: z.array(names),
      indexes: z.array(names),
    }),
  ),
});

/** A line for each field, so that a change to one is a change to one line. */
export function snapshotText({ after, tables }: Snapshot): string {
  const block = (entries: [string, string][], margin: string) =>
    `{${entries.map(([name, text]) => `\n${margin}  ${JSON.stringify(name)}: ${text}`).join(",")}\n${margin}}`;
  const lines = (object: object) =>
    Object.entries(object).map(([name, value]): [string, string] => [name, JSON.stringify(value)]);
  const table = ({ columns, ...rest }: Layout) =>
    block([...lines(rest), ["columns", block(lines(columns), "      ")]], "    ");
  const all = block(
    Object.entries(tables).map(([entity, layout]) => [entity, table(layout)]),
    "  ",
  );
  return `${block([...lines({ format: snapshotFormat, after }), ["tables", all]], "")}\n`;
}
