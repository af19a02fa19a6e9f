import type { Table } from "../store/table.js";
import type { Parsed, Report } from "./node.js";
import { recordsIn } from "./shapes.js";
import { parseYaml } from "./yaml-tree.js";

export function yaml(text: string, table: Table, report: Report): Parsed {
  const root = parseYaml(text, report);
  return root ? recordsIn(root, table, report) : { records: [] };
}
