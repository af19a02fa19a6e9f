import { relative, sep } from "node:path";

/** With `/` between its parts on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}
