import type { Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import { tablesOf } from "../model/tools/tables.js";
import { sqlName } from "../runtime/explore/schema-text.js";
import { type SchemaColumn, schemaForRoles } from "../runtime/sql/schema.js";
import type { TableView } from "./protocol.js";

/** Returns the tables of the `explore` tool with this name, as a caller with these roles sees them. */
export function tableViews(
  { tools }: Server,
  toolName: string,
  roles: readonly string[],
): TableView[] | undefined {
  const tool = toolsOfKind(tools, "explore").find((it) => it.name === toolName);
  if (!tool) return undefined;
  const schema = schemaForRoles(tablesOf(tool.entities), roles.length > 0 ? roles : undefined);
  const names = new Map(schema.map(({ name, table }) => [table.entity, name]));
  const typeOf = ({ field: { ref, values, type, list, fields } }: SchemaColumn) => {
    const target = ref && names.get(ref.table().entity);
    const single = target ? `→ ${target}` : (values?.join(" | ") ?? (fields ? "object" : type));
    return list ? `list of ${single}` : single;
  };
  return schema.map(({ name, columns }) => ({
    name: sqlName(name),
    columns: columns.map((it) => ({ name: sqlName(it.name), type: typeOf(it) })),
  }));
}
