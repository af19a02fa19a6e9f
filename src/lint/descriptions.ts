import { code } from "../diagnostics/diagnostic.js";
import { traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { termsOf } from "../runtime/discovery/terms.js";
import { introductionOf } from "../surface/declaration.js";
import type { ToolSurface } from "../surface/surface.js";
import type { Finding, LintContext } from "./rule.js";

/**
 * Building the surface has already reported the tools that lack a description, so this reuses those
 * diagnostics.
 */
export function* needsDescription({ server, diagnostics }: LintContext): Generator<Finding> {
  const reported = diagnostics.filter((it) => it.code === "needs-description");
  for (const { name, place } of server.tools) {
    const { file, excerpt } = place.key.location;
    const found = reported.find(
      ({ location }) => location?.file === file && location.excerpt?.start === excerpt?.start,
    );
    if (found) yield { at: name, place: place.key, message: found.message, fix: found.hint ?? "" };
  }
}

interface ToolWords {
  readonly tool: Tool;
  /** Synonyms and plurals count as one word. */
  readonly name: readonly string[];
  readonly text: string;
  readonly words: ReadonlySet<string>;
}

// A search may skip these words, but "to EUR" is not "from EUR".
function wordsOf(text: string): string[] {
  return termsOf(text.replaceAll("_", " ").replace(/\b(?:to|from|on|in|my)\b/gi, "$&0"));
}

function toolWordsOf({ tool, declaration }: ToolSurface): ToolWords[] {
  // Only one of an entity's tools introduces the record, and that sentence does not help to tell
  // the tools apart.
  const text = tool.entity
    ? declaration.description.replace(introductionOf(tool.entity), "")
    : tool.description;
  // A deprecated tool is expected to resemble its replacement.
  if (text === undefined || tool.deprecated) return [];
  const words = wordsOf(text);
  return [{ tool, name: wordsOf(tool.name), text: words.join(" "), words: new Set(words) }];
}

function areConfusable(a: ToolWords, b: ToolWords): boolean {
  if (a.text === b.text) return a.text !== "" && keyOf(a.tool) === keyOf(b.tool);
  // Derived descriptions share most of their words, and the rest is what matters.
  if (a.tool.entity || b.tool.entity) return false;
  const [fewer, more] = a.words.size <= b.words.size ? [a.words, b.words] : [b.words, a.words];
  const extra = [...more].filter((word) => !fewer.has(word));
  const shared = more.size - extra.length;
  const overlap = shared / (fewer.size + extra.length);
  if (a.name.join() === b.name.join()) return overlap > 0.5;
  const isDistinguished = extra.some((word) => a.name.includes(word) !== b.name.includes(word));
  return shared === fewer.size && extra.length > 0 && overlap >= 0.75 && !isDistinguished;
}

/** Two lookup tools can be told apart by the key that they take. */
function keyOf(tool: Tool): string {
  const { writes, key } = traitsOf(tool);
  return writes ? "" : key.map(({ path }) => path).join();
}

export function* similarTools({ surface }: LintContext): Generator<Finding> {
  const seen: ToolWords[] = [];
  for (const one of surface.tools.flatMap(toolWordsOf)) {
    const other = seen.find((it) => areConfusable(it, one))?.tool;
    seen.push(one);
    if (!other) continue;
    yield {
      at: one.tool.name,
      place: one.tool.place.at("description").key,
      related: other.place.at("description").key,
      message: `${code(one.tool.name)} reads like ${code(other.name)}, so a model picks between them by chance`,
      fix: "say in each `description` when to use it, or make them one tool",
    };
  }
}
