import type { Code } from "../diagnostics/codes.js";
import { decode } from "../runtime/data/decode.js";

export interface Unreadable {
  readonly code: Code;
  /** Completes "the file …". */
  readonly reason: string;
}

/** How the compiler reaches its input. All paths are absolute. */
export interface Sources {
  read(file: string, maxBytes: number): Uint8Array | Unreadable;
  /** The files that a glob matches, sorted. */
  glob(pattern: string, folder: string): string[];
}

/** A file's text, where it does not matter why there is none. */
export function readTextFile(sources: Sources, file: string, maxBytes: number): string | undefined {
  const bytes = sources.read(file, maxBytes);
  return bytes instanceof Uint8Array ? decode(bytes).text : undefined;
}
