import { createHash } from "node:crypto";

/** Starts a statement whose best plan does not depend on its values, so the database may keep one. */
export const reusableMarker = "/* prepared */";

/** Further statements are parsed at each use, so that a session's memory is bounded. */
const maxStatements = 100;

export interface Prepared {
  readonly name: string;
  /** False until the database is known to have the statement. */
  isReady: boolean;
}

/** The named statements of one session. Only a connection without a pooler in between has any. */
export class PreparedStatements {
  readonly #byText = new Map<string, Prepared>();

  /** Returns undefined if the statement is not to be kept. */
  get(text: string): Prepared | undefined {
    if (!text.startsWith(reusableMarker)) return undefined;
    const known = this.#byText.get(text);
    if (known || this.#byText.size >= maxStatements) return known;
    const name = `mcpgen_${createHash("sha256").update(text).digest("base64url")}`;
    const added = { name, isReady: false };
    this.#byText.set(text, added);
    return added;
  }

  /** Makes the next use of each statement prepare it again. */
  invalidate(): void {
    for (const statement of this.#byText.values()) statement.isReady = false;
  }
}
