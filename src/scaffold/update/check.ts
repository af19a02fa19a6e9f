import { diffLines } from "diff";
import { code, type Diagnostic, isError } from "../../diagnostics/diagnostic.js";
import type { Finding } from "../../import/update/findings.js";
import { decode } from "../../runtime/data/decode.js";
import { splitPath } from "../../runtime/values/paths.js";
import type { Spec } from "../../spec/load.js";
import type { Sources } from "../../spec/sources.js";
import { load } from "../../workspace/compile.js";
import { type FileChange, sections } from "./files.js";

/** Compiles the spec as it would be after the changes, which are not written yet. */
export async function compileChanged(file: string, changes: readonly FileChange[], disk: Sources) {
  const sources: Sources = {
    read: (path, maxBytes) => {
      const changed = changes.find((it) => it.file === path)?.after;
      const reason = `would be larger than the limit of ${maxBytes / 2 ** 20} MB`;
      if (changed && changed.length > maxBytes) return { code: "too-large", reason };
      return changed ?? disk.read(path, maxBytes);
    },
    glob: (pattern, folder) => disk.glob(pattern, folder),
  };
  const { spec, server, problems } = await load(file, sources);
  return { spec, server, errors: problems.diagnostics.filter(isError) };
}

export function locate({ path, ...finding }: Finding, spec: Spec): Diagnostic {
  const [section, name, ...rest] = path;
  const declared = sections
    .flatMap((it) => (it === section ? [...spec[it]] : []))
    .find((it) => it.name === name);
  const place = declared ? declared.place.at(...rest) : spec.place.at(...path);
  const isWhole = place === spec.place;
  return { ...finding, location: isWhole ? { file: place.source.file } : place.key.location };
}

/** Whether an error only says that nobody has been given a new entity or tool yet. */
export function lacksRoles({ code: kind, message }: Diagnostic): boolean {
  return kind === "missing-key" && /`(?:access|roles)`/.test(message);
}

/** Rewords an error in the changed spec for the user, who still has the old one. */
export function asObstacle(
  error: Diagnostic,
  changes: readonly FileChange[],
  removed: readonly string[],
): Diagnostic {
  const named = [...error.message.matchAll(/`([^`]+)`/g)].flatMap(([, path = ""]) =>
    splitPath(path),
  );
  const lost = named.find((it) => removed.includes(it) || removed.includes(`${it}_id`));
  const moved = inOldText(error, changes);
  return lost !== undefined && /^unknown|there is no|has no/.test(error.message)
    ? {
        ...moved,
        code: "needs-decision",
        message: `${code(lost)} is gone from the source, and is still named here`,
        hint: "take it out or name something else; if it was renamed, give it the new `column` or `table`",
      }
    : {
        ...moved,
        message: changes.length > 0 ? `after the update, ${error.message}` : error.message,
      };
}

/** Points at the same words in the file as it is. Words that the update would add keep their new text. */
function inOldText(error: Diagnostic, changes: readonly FileChange[]): Diagnostic {
  const { file = "", excerpt } = error.location ?? {};
  const before = changes.find((it) => it.file === file)?.before;
  if (!excerpt || !before) return error;
  const { text } = decode(before);
  const words = excerpt.text.slice(excerpt.start, excerpt.end);
  let [oldAt, newAt, replaced] = [0, 0, ""];
  for (const { value, added, removed } of diffLines(text, excerpt.text)) {
    if (!removed && excerpt.start < newAt + value.length) {
      const offset = added ? replaced.indexOf(words) : excerpt.start - newAt;
      const start = oldAt - (added ? replaced.length : 0) + offset;
      const old = { text, start, end: start + words.length };
      return offset < 0 ? error : { ...error, location: { file, excerpt: old } };
    }
    replaced = removed ? value : "";
    if (!added) oldAt += value.length;
    if (!removed) newAt += value.length;
  }
  return error;
}
