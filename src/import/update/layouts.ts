import type { Span } from "../../runtime/values/data-node.js";
import type { Edit, YamlText } from "./yaml-text.js";

/** What becomes of the items of a mapping or a list. At least one is kept or added. */
export interface Plan {
  readonly items: readonly (Span & { readonly isKept: boolean })[];
  /** The new items' texts, by the index of the kept item that they follow, or -1. */
  readonly added: ReadonlyMap<number, readonly string[]>;
}

/** Edits a collection whose items have lines of their own. `isSpaced` puts blank lines between them. */
export function blockEdits(file: YamlText, { items, added }: Plan, isSpaced: boolean): Edit[] {
  const first = items[0]?.start ?? 0;
  const indent = " ".repeat(file.before(first).length);
  const gap = isSpaced ? "\n" : "";
  const insertions = [...added].map(([index, texts]): Edit => {
    const blocks = texts.map((it) => it.replace(/^(?=.)/gm, indent));
    const previous = items[index];
    if (previous) {
      const at = file.nextLine(previous.end);
      const isEnded = file.text[at - 1] === "\n";
      const lines = blocks.map((it) => (isEnded ? `${gap}${it}\n` : `\n${gap}${it}`));
      return { start: at, end: at, text: lines.join("") };
    }
    const at = file.lineStart(file.commentsAbove(first)[0]?.start ?? first);
    return { start: at, end: at, text: blocks.map((it) => `${it}\n${gap}`).join("") };
  });
  const removals = items.flatMap(({ start, end, isKept }, index) => {
    if (isKept) return [];
    const [from, to] = [file.lineStart(start), file.nextLine(end)];
    const above = from === 0 ? 0 : file.lineStart(from - 1);
    const isBlank = (at: number) => file.after(at).trim() === "";
    // One of the two blank lines around the item goes with it.
    if (!items.slice(0, index).some((it) => it.isKept))
      return { start: from, end: items[index + 1] && isBlank(to) ? file.nextLine(to) : to };
    return { start: isBlank(above) && isBlank(to) ? above : from, end: to };
  });
  return [...insertions, ...removals.map((it) => ({ ...it, text: "" }))];
}

/** Edits a collection in brackets, of which at least one item is kept. */
export function flowEdits(file: YamlText, { items, added }: Plan): Edit[] {
  const commas = items.map(({ end }) => commaAfter(file.text, end));
  const kept = items.flatMap(({ isKept }, index) => (isKept ? [index] : []));
  const last = kept.at(-1) ?? 0;
  const cut = (start: number, end: number): Edit => ({ start, end, text: "" });
  const edits: Edit[] = [];
  for (const [index, { start, end, isKept }] of items.entries()) {
    const comma = commas[index];
    const through = comma === undefined ? end : comma + 1;
    const isFirstInLine = file.before(start).trim() === "";
    const isAlone = isFirstInLine && /^\s*(?:#|$)/.test(file.after(through));
    const separator = isAlone ? `,\n${file.before(start)}` : ", ";
    const insert = (at: number, parts: string[]) =>
      edits.push({ start: at, end: at, text: parts.join(separator) });
    if (index === kept[0] && added.has(-1)) insert(start, [...(added.get(-1) ?? []), ""]);
    const following = added.get(index);
    const next = items[kept.find((it) => it > index) ?? -1];
    // A comment at the end of the line stays with its own item.
    if (following && next && file.after(through).trim().startsWith("#"))
      insert(next.start, [...following, ""]);
    else if (following) insert(end, ["", ...following]);
    if (isKept) continue;
    const rest = file.after(through);
    if (isAlone) edits.push(cut(file.lineStart(start), file.nextLine(through)));
    else if (index < last && rest.trim() !== "") edits.push(cut(start, through + spaces(rest)));
    else edits.push(cut(start - (isFirstInLine ? 0 : spacesBefore(file, start)), through));
  }
  const lastComma = commas[last];
  if (lastComma !== undefined && commas.at(-1) === undefined)
    edits.push(cut(lastComma, lastComma + 1));
  return edits;
}

function commaAfter(text: string, end: number): number | undefined {
  const gap = /(?:\s|#.*)*/y;
  gap.lastIndex = end;
  gap.test(text);
  return text[gap.lastIndex] === "," ? gap.lastIndex : undefined;
}

function spaces(text: string): number {
  return text.length - text.trimStart().length;
}

function spacesBefore(file: YamlText, at: number): number {
  const text = file.before(at);
  return text.length - text.trimEnd().length;
}
