import { relative, sep } from "node:path";

/** Returns a relative path with `/` as its separator on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}
