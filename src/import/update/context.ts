import type { Finding } from "./findings.js";

/** What a merge needs besides the three versions of the spec. */
export interface MergeInput {
  /** Whether the last import was recorded. */
  readonly hasBase: boolean;
  /** Whether the source is a data file, whose types are only inferred from its present values. */
  readonly isData: boolean;
  /** Whether an entity of the spec comes from this source. */
  readonly isFromSource: (entity: string) => boolean;
  /** Whether the file that the spec names no longer exists, so that the source takes its place. */
  readonly isMoved: boolean;
  /** The patterns of `--add`. */
  readonly add: readonly string[];
  /** The labels of what the user removed, and the source has lost since. */
  readonly absent: readonly string[];
  /** The remembered patterns that matched something at the last import, and now match nothing. */
  readonly newlyUnmatched: {
    readonly only: readonly string[];
    readonly exclude: readonly string[];
  };
  /** Whether a column holds any value. Undefined if the source has no rows that could tell. */
  readonly isFilled: (table: string, column: string) => Promise<boolean | undefined>;
}

/** A merge's input, and what it has found so far. */
export interface Context extends MergeInput {
  readonly findings: Finding[];
  /** A sentence for each change that the diff does not explain. */
  readonly notes: string[];
  /** The patterns of `--add` that have matched. */
  readonly matched: Set<string>;
  /** The next value of `absent`. */
  readonly stillAbsent: Set<string>;
  /** Whether the spec restricts anything to roles. */
  readonly hasRoles: boolean;
}
