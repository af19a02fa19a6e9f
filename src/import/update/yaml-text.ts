import { CST, isAlias, isMap, isSeq, Lexer, type ParsedNode, parseDocument } from "yaml";
import type { Span } from "../../runtime/values/data-node.js";

export interface Edit extends Span {
  readonly text: string;
}

/** A comment or an anchor, which a parsed value does not show. */
export interface Mark extends Span {
  readonly text: string;
}

/** The text of a YAML file, exactly as it is stored, and what it parses to. */
export class YamlText {
  readonly text: string;
  readonly root: ParsedNode | null;
  /** Undefined if the text is not valid. */
  readonly value: unknown;
  readonly newline: string;
  /** The width of one level of indentation. */
  readonly step: number;
  #marks: Mark[] | undefined;

  constructor(text: string) {
    const document = parseDocument(text, { uniqueKeys: false, merge: true, schema: "core" });
    this.text = text;
    this.root = document.contents;
    this.newline = /\r?\n/.exec(text)?.[0] ?? "\n";
    this.step = /^\w+:[ \t]*\r?\n(?:\s*#.*\r?\n|\r?\n)*( +)\w/m.exec(text)?.[1]?.length ?? 2;
    // A spec's aliases are limited when it is loaded.
    this.value = document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: -1 });
  }

  get marks(): readonly Mark[] {
    return (this.#marks ??= marksIn(this.text));
  }

  lineStart(at: number): number {
    return at === 0 ? 0 : this.text.lastIndexOf("\n", at - 1) + 1;
  }

  /** The offset of the line's ending, or of the end of the text. */
  lineEnd(at: number): number {
    const end = this.text.indexOf("\n", at);
    return end === -1 ? this.text.length : this.text[end - 1] === "\r" ? end - 1 : end;
  }

  nextLine(at: number): number {
    return this.text.indexOf("\n", at) + 1 || this.text.length;
  }

  /** What stands before an offset in its line. */
  before(at: number): string {
    return this.text.slice(this.lineStart(at), at).replace(/^\ufeff/, "");
  }

  after(at: number): string {
    return this.text.slice(at, this.lineEnd(at));
  }

  /** The end of a node's last character. The parser's own range of a block may take in comments. */
  endOf(node: ParsedNode): number {
    const isBlock = !isAlias(node) && (isMap(node) || isSeq(node)) && !node.flow;
    const pair = isBlock && isMap(node) ? node.items.at(-1) : undefined;
    const last = isBlock && isSeq(node) ? node.items.at(-1) : (pair?.value ?? pair?.key);
    if (last) return this.endOf(last);
    const [start, end] = node.range;
    return start + this.text.slice(start, end).trimEnd().length;
  }

  /** The comments that fill the lines directly above an offset's line, from the top. */
  commentsAbove(at: number): Mark[] {
    const start = this.lineStart(at);
    const above = start === 0 ? -1 : this.lineStart(start - 1);
    const mark = this.marks.find(
      (it) => it.start >= above && it.start < start && it.text.startsWith("#"),
    );
    return mark && this.before(mark.start).trim() === ""
      ? [...this.commentsAbove(mark.start), mark]
      : [];
  }

  /** Edits that overlap remove all that either covers. */
  edited(edits: readonly Edit[]): string {
    let [text, at] = ["", 0];
    for (const edit of [...edits].sort((a, b) => a.start - b.start || a.end - b.end)) {
      text += this.text.slice(at, edit.start) + edit.text.replaceAll("\n", this.newline);
      at = Math.max(at, edit.end);
    }
    return text + this.text.slice(at);
  }
}

function marksIn(text: string): Mark[] {
  const marks: Mark[] = [];
  let [at, isScalar] = [0, false];
  for (const lexeme of new Lexer().lex(text)) {
    const type: string | null = isScalar ? "text" : CST.tokenType(lexeme);
    isScalar = type === "scalar";
    // These are signals to the parser, and are not in the text.
    if (isScalar || type === "doc-mode" || type === "flow-error-end") continue;
    if (type === "comment" || type === "anchor")
      marks.push({ start: at, end: at + lexeme.length, text: lexeme.trimEnd() });
    at += lexeme.length;
  }
  return marks;
}
