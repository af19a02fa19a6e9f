import type { BaseEntityTool } from "../../model/tools/tool.js";
import { recordOf } from "../../runtime/tools/record.js";
import { writtenRecords } from "../../runtime/tools/records.js";
import type { Wording } from "../wording.js";

/** The output of a create or an update. */
export function writeOutput({ entity, returns, format, many }: BaseEntityTool): Wording["output"] {
  return many
    ? writtenRecords(entity.table, { format, ...(returns && { returns }) })
    : recordOf(entity.table, returns, format);
}
