import type { Code } from "../diagnostics/codes.js";
import { decode } from "../runtime/data/decode.js";

export interface Unreadable {
  readonly code: Code;
  /** Completes "the file …". */
  readonly reason: string;
}

export const missingFile: Unreadable = { code: "unreadable-file", reason: "does not exist" };

/** How the compiler reaches its input. All paths are absolute. */
export interface Sources {
  read(file: string, maxBytes: number): Uint8Array | Unreadable;
  /** Returns the files that a glob matches, sorted. */
  glob(pattern: string, folder: string): string[];
}

/** Returns a file's text, or undefined if it cannot be read for any reason. */
export function readTextFile(sources: Sources, file: string, maxBytes: number): string | undefined {
  const bytes = sources.read(file, maxBytes);
  return bytes instanceof Uint8Array ? decode(bytes).text : undefined;
}
