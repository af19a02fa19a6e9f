import { code } from "../../diagnostics/diagnostic.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Context } from "./context.js";
import { earlier, type Link } from "./links.js";

/** Describes something that has left the source, for messages. */
export interface Removal {
  readonly path: readonly string[];
  readonly noun: "entity" | "field" | "relation" | "tool";
  /** The option that would point it at its new name. */
  readonly key?: string;
  /** Why it cannot simply be removed. Completes "it is gone from the source, and …". */
  readonly obstacle: string | undefined;
}

export const edited = "its declaration holds edits of yours";

/** Notes that something is removed, or else asks the user to decide. */
export function reportGone(link: Link, removal: Removal, context: Context): void {
  const { path, noun, key } = removal;
  const { label, lookalikes = [], riskySuccessor } = link;
  const successor = riskySuccessor?.theirs?.stored;
  const obstacle =
    successor === undefined
      ? removal.obstacle
      : `${code(successor)} may be its new name or that of ${code(riskySuccessor?.suspectedOldName ?? "")}, which callers must not see`;
  const candidates = (successor === undefined ? lookalikes.slice(0, 4) : [successor]).map((it) =>
    code(`${key}: ${it}`),
  );
  if (obstacle === undefined) {
    if (noun !== "relation" && earlier(link))
      context.notes.push(`${code(label)} is gone from the source.`);
    return;
  }
  const renamed =
    candidates.length > 0 ? `write ${joinList(candidates, "or")}` : `set its \`${key}\``;
  context.findings.push({
    code: "needs-decision",
    path,
    message: `${code(label)} is gone from the source, and ${obstacle}`,
    hint: `remove the ${noun}${key === undefined ? "" : `, or if it was renamed, ${renamed}`}`,
  });
}

/** Reports that a member has no counterpart in the source, when no earlier import is recorded. */
export function reportOwn({ label }: Link, path: readonly string[], context: Context): void {
  context.findings.push({
    code: "kept-edit",
    path,
    message: `${code(label)} is kept, although an import with these options does not give it`,
    hint: "give the first import's options, such as `--write`, or remove it if the source has lost it",
  });
}
