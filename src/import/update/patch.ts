import { diffArrays } from "diff";
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";
import { code } from "../../diagnostics/diagnostic.js";
import type { Span } from "../../runtime/values/data-node.js";
import { commentLine, printEntry, printInline } from "../print.js";
import type { Finding } from "./findings.js";
import { blockEdits, flowEdits, type Plan } from "./layouts.js";
import { commentOf, entriesOf, isTree, keysOf, listOf, same, valueIn } from "./tree.js";
import { type Edit, YamlText } from "./yaml-text.js";

type Path = readonly string[];

/**
 * Returns the text with the smallest edits that make it parse to `wanted`, or else what is in the
 * way. `ownComments` are those that an import wrote, which go when their entry does.
 */
export function patchYaml(
  file: YamlText,
  wanted: unknown,
  ownComments: ReadonlySet<string>,
): string | Finding[] {
  let current = file;
  // An edit to an anchored value also changes its aliases. Later rounds correct those that it
  // should not have changed.
  for (let round = 0; !same(current.value, wanted); round++) {
    const patch = new Patch(current, ownComments, round > 0);
    if (current.root) patch.value(current.root, current.value, wanted, []);
    if (patch.obstacles.length > 0) return patch.obstacles;
    const next = new YamlText(current.edited(patch.edits));
    if (next.value === undefined || round === 3) return [notEditable(current.value, wanted, [])];
    current = next;
  }
  return current.text;
}

function notEditable(value: unknown, wanted: unknown, path: Path): Finding {
  const key = [...keysOf(value), ...keysOf(wanted)].find(
    (it) => !same(valueIn(value, it), valueIn(wanted, it)),
  );
  if (key !== undefined && isTree(value) && isTree(wanted))
    return notEditable(valueIn(value, key), valueIn(wanted, key), [...path, key]);
  return {
    code: "needs-decision",
    path,
    message: `${code(path.join("."))} must change, but it is written in a way that cannot be edited`,
    hint: wanted === undefined ? "remove it yourself" : `write \`${printInline(wanted, false)}\``,
  };
}

class Patch {
  readonly edits: Edit[] = [];
  readonly obstacles: Finding[] = [];
  readonly #file: YamlText;
  readonly #ownComments: ReadonlySet<string>;
  readonly #overridesAliases: boolean;

  constructor(file: YamlText, ownComments: ReadonlySet<string>, overridesAliases: boolean) {
    this.#file = file;
    this.#ownComments = ownComments;
    this.#overridesAliases = overridesAliases;
  }

  value(node: ParsedNode, old: unknown, wanted: unknown, path: Path, at: Place = {}): void {
    if (same(old, wanted)) return;
    if (isAlias(node)) {
      if (!this.#overridesAliases) return;
      const isExtended = isTree(old) && keysOf(old).every((it) => keysOf(wanted).includes(it));
      const changed = entriesOf(wanted).filter(([key, it]) => !same(valueIn(old, key), it));
      const overrides = printInline(Object.fromEntries(changed), true).slice(1);
      const text = isExtended ? `{ <<: *${node.source},${overrides}` : undefined;
      return this.#replace(node, text ?? printInline(wanted, at.isInFlow ?? false), path, at);
    }
    const isEdited =
      (isMap(node) && isTree(wanted) && this.#mapping(node, old, wanted, path)) ||
      (isSeq(node) && listOf(wanted).length > 0 && this.#list(node, old, wanted, path));
    if (!isEdited) this.#replace(node, printInline(wanted, at.isInFlow ?? false), path, at);
  }

  #replace(node: ParsedNode, text: string, path: Path, { keyEnd }: Place): void {
    const isBlock = (isMap(node) || isSeq(node)) && !node.flow && keyEnd !== undefined;
    const span = { start: isBlock ? keyEnd : node.range[0], end: this.#file.endOf(node) };
    this.#protectMarks(span, path);
    this.edits.push({ ...span, text: isBlock ? `: ${text}` : text });
  }

  /** Returns false if the mapping has to be replaced as a whole. */
  #mapping(node: YAMLMap.Parsed, old: unknown, wanted: unknown, path: Path): boolean {
    const keys = node.items.map(({ key }) => (isScalar(key) ? key.source : ""));
    const isKept = (key: string) => key === "<<" || valueIn(wanted, key) !== undefined;
    if (node.flow ? !keys.some(isKept) : keysOf(wanted).length === 0) return false;
    const items = node.items.map(({ key, value }, index) => {
      const name = keys[index] ?? "";
      const span = { start: key.range[0], end: this.#file.endOf(value ?? key) };
      const [before, after, inner] = [valueIn(old, name), valueIn(wanted, name), [...path, name]];
      if (!isKept(name)) this.#remove(span, inner, node.flow);
      else if (value && name !== "<<" && !same(before, after)) {
        this.value(value, before, after, inner, { keyEnd: key.range[1], isInFlow: node.flow });
        if (!node.flow && Array.isArray(before)) this.#dropOwnComments(span.start, after);
        if (!node.flow) this.#addComments(span.start, after);
      }
      return { ...span, isKept: isKept(name) };
    });
    const indexes = new Map(keys.map((key, index) => [key, index]));
    const added = new Map<number, string[]>();
    let previous = -1;
    for (const [key, value] of entriesOf(wanted)) {
      const inherited = valueIn(old, key);
      const isInherited =
        inherited !== undefined && (!this.#overridesAliases || same(inherited, value));
      previous = indexes.get(key) ?? (isInherited ? (indexes.get("<<") ?? previous) : previous);
      if (indexes.has(key) || isInherited) continue;
      const text = node.flow
        ? printInline({ [key]: value }, true).slice(2, -2)
        : printEntry(path, key, value).replace(/^(?: {2})+/gm, (it) =>
            " ".repeat((it.length / 2) * this.#file.step),
          );
      const after = inherited === undefined ? previous : Math.max(previous, keys.indexOf("<<"));
      added.set(after, [...(added.get(after) ?? []), text]);
    }
    const isSpaced = path.length === 1 && ["entities", "tools"].includes(path.join());
    this.#apply(node, { items, added }, isSpaced);
    return true;
  }

  #list(node: YAMLSeq.Parsed, old: unknown, wanted: unknown, path: Path): boolean {
    const isCounterpart = (one: unknown, other: unknown) =>
      isTree(one) ? same(keysOf(one), keysOf(other)) : same(one, other);
    const changes = diffArrays([...listOf(old)], [...listOf(wanted)], {
      comparator: isCounterpart,
    });
    if (node.flow && changes.every((it) => it.added || it.removed)) return false;
    const items: Plan["items"][number][] = [];
    const added = new Map<number, string[]>();
    let previous = -1;
    for (const change of changes) {
      for (const value of change.value) {
        const item = node.items[items.length];
        if (change.added) {
          const text = node.flow ? printInline(value, true) : `- ${printInline(value, false)}`;
          added.set(previous, [...(added.get(previous) ?? []), text]);
        } else if (item) {
          const start = node.flow
            ? item.range[0]
            : this.#file.text.lastIndexOf("-", item.range[0] - 1);
          const span = { start, end: this.#file.endOf(item) };
          if (change.removed) this.#remove(span, path, node.flow);
          else this.value(item, listOf(old)[items.length], value, path, { isInFlow: node.flow });
          if (!change.removed) previous = items.length;
          items.push({ ...span, isKept: !change.removed });
        }
      }
    }
    this.#apply(node, { items, added }, false);
    return true;
  }

  #apply(node: YAMLMap.Parsed | YAMLSeq.Parsed, plan: Plan, isSpaced: boolean): void {
    const file = this.#file;
    this.edits.push(...(node.flow ? flowEdits(file, plan) : blockEdits(file, plan, isSpaced)));
  }

  #remove({ start, end }: Span, path: Path, isInFlow = false): void {
    const file = this.#file;
    // A comment at the end of a line is about an item that has the line to itself.
    const isAlone = file.before(start).trim() === "" && /^\s*,?\s*#/.test(file.after(end));
    this.#protectMarks({ start, end: isAlone ? file.lineEnd(end) : end }, path);
    if (!isInFlow) this.#dropOwnComments(start, undefined);
  }

  /** The user's comments and anchors are edits too, so text that holds one is not removed. */
  #protectMarks({ start, end }: Span, path: Path): void {
    const mark = this.#file.marks.find(
      (it) => it.start >= start && it.start < end && !this.#ownComments.has(it.text),
    );
    if (!mark) return;
    this.obstacles.push({
      code: "needs-decision",
      path,
      message: `the update would remove a part of ${code(path.join("."))} that holds your ${code(mark.text)}`,
      hint: `move or remove that ${mark.text.startsWith("#") ? "comment" : "anchor"}`,
    });
  }

  #dropOwnComments(at: number, wanted: unknown): void {
    const file = this.#file;
    const kept = commentOf(wanted).map(commentLine);
    for (const { start, text } of file.commentsAbove(at))
      if (this.#ownComments.has(text) && !kept.includes(text))
        this.edits.push({ start: file.lineStart(start), end: file.nextLine(start), text: "" });
  }

  #addComments(at: number, wanted: unknown): void {
    const file = this.#file;
    for (const line of commentOf(wanted).map(commentLine))
      if (!file.commentsAbove(at).some(({ text }) => text === line))
        this.edits.push({ start: at, end: at, text: `${line}\n${file.before(at)}` });
  }
}

interface Place {
  /** The end of the value's key, if it has one. */
  readonly keyEnd?: number;
  readonly isInFlow?: boolean | undefined;
}
