import type { Parsed, Report } from "../values/data-node.js";
import type { Table } from "../values/table.js";
import { recordsIn } from "./shapes.js";
import { parseYaml } from "./yaml-tree.js";

export function yaml(text: string, table: Table, report: Report): Parsed {
  const root = parseYaml(text, report);
  return root ? recordsIn(root, table, report) : { records: [] };
}
