import type { Code } from "../diagnostics/codes.js";

export interface Unreadable {
  readonly code: Code;
  /** Completes "the file …". */
  readonly reason: string;
}

/** How the compiler reaches its input. All paths are absolute. */
export interface Sources {
  read(file: string, mostBytes: number): Uint8Array | Unreadable;
  /** The files that a glob matches, sorted. */
  glob(pattern: string, folder: string): string[];
}
