import { extname } from "node:path";
import { formatByExtension } from "../../model/data.js";
import { maxDataFileBytes } from "../../runtime/data/records.js";
import type { Sources } from "../../spec/sources.js";

/** Whether the file is a CSV that is too large to be an entity's `data`. */
export function isLongCsv(path: string, sources: Sources): boolean {
  if (formatByExtension.get(extname(path).toLowerCase()) !== "csv") return false;
  const bytes = sources.read(path, maxDataFileBytes);
  return !(bytes instanceof Uint8Array) && bytes.code === "too-large";
}
