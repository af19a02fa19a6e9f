import { dirname, relative, sep } from "node:path";

/** Returns a relative path with `/` as its separator on every system. */
export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

/** Returns a folder and all that are above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
