import { code, suggest } from "../../diagnostics/diagnostic.js";
import {
  type Block,
  blockKinds,
  type Declaration,
  type Expression,
  fail,
  type FieldNode,
  type SchemaFile,
} from "./syntax.js";
import { describeToken, type Token, tokenAt, unquoted } from "./tokens.js";

const maxDepth = 20;

/**
 * Reads the blocks of one file. Prisma's own parser would refuse the schemas of other versions, and
 * does not report views, ignored fields or the digits of a decimal.
 */
export function parseSchemaFile(file: SchemaFile): Block[] {
  return new Parser(file).blocks();
}

class Parser {
  #next: Token;

  constructor(file: SchemaFile) {
    this.#next = tokenAt(file, 0);
  }

  blocks(): Block[] {
    const blocks: Block[] = [];
    for (let comments = this.#commentsAbove(); !this.#is("end"); comments = this.#commentsAbove())
      blocks.push(this.#block(comments));
    return blocks;
  }

  #block(comments: string[]): Block {
    const keyword = this.#name("a block such as `model`");
    const kind = blockKinds.find((it) => it === keyword.text);
    if (!kind)
      fail(
        keyword.place,
        `${code(keyword.text)} does not start a block`,
        suggest(keyword.text, blockKinds),
      );
    const { text: name, place } = this.#name(`the name of the ${kind}`);
    this.#expect("{");
    this.#trailingComments();
    const attributes: Expression[] = [];
    const fields: FieldNode[] = [];
    const values: Declaration[] = [];
    const settings = new Map<string, Expression>();
    const unclosed = () => fail(place, `the ${kind} ${code(name)} has no closing \`}\``);
    for (let above = this.#commentsAbove(); !this.#accept("}"); above = this.#commentsAbove()) {
      if (this.#is("end")) unclosed();
      if (this.#accept("@@")) attributes.push(this.#call("an attribute's name"));
      else {
        const start = this.#name("a name");
        if (startsBlock(start)) unclosed();
        if (kind === "enum") values.push(this.#declaration(start, above));
        else if (kind === "datasource" || kind === "generator") {
          this.#expect("=");
          settings.set(start.text, this.#expression(0));
        } else fields.push(this.#field(start, above));
      }
      this.#trailingComments();
      if (!this.#is("break") && !this.#is("end") && this.#next.text !== "}")
        this.#unexpected("the end of the line");
    }
    this.#trailingComments();
    return { kind, name, place, comments, attributes, fields, values, settings };
  }

  #field(start: Token, above: string[]): FieldNode {
    const type = this.#call(`the type of ${code(start.text)}`);
    const isList = this.#accept("[");
    if (isList) this.#expect("]");
    const isOptional = !isList && this.#accept("?");
    return { ...this.#declaration(start, above), type, isList, isOptional };
  }

  #declaration({ text: name, place }: Token, above: string[]): Declaration {
    const attributes: Expression[] = [];
    while (this.#accept("@")) attributes.push(this.#call("an attribute's name"));
    return { name, place, attributes, comments: [...above, ...this.#trailingComments()] };
  }

  /** Reads a name, with its arguments if it has any. */
  #call(expected: string, depth = 0): Expression {
    const { text, place } = this.#name(expected);
    let member: string | undefined;
    while (this.#accept(".")) member = this.#name("a name").text;
    return this.#accept("(")
      ? { kind: "call", text, member, place, items: this.#items(")", depth) }
      : { kind: "name", text, member, place, items: [] };
  }

  #expression(depth: number): Expression {
    const { kind, text, place } = this.#next;
    if (depth > maxDepth) fail(place, `brackets nest at most ${maxDepth} deep`);
    if (kind === "string") return { kind, text: unquoted(this.#take()), place, items: [] };
    if (kind === "number") return { kind, text: this.#take().text, place, items: [] };
    if (this.#accept("[")) return { kind: "list", text, place, items: this.#items("]", depth) };
    if (this.#accept("{")) return { kind: "object", text, place, items: this.#items("}", depth) };
    return this.#call("a value", depth);
  }

  #items(closing: string, depth: number): Expression[] {
    const items: Expression[] = [];
    for (this.#commentsAbove(); !this.#accept(closing); this.#commentsAbove()) {
      const first = this.#expression(depth + 1);
      const isLabel = first.kind === "name" && this.#accept(":");
      items.push(isLabel ? { ...this.#expression(depth + 1), label: first.text } : first);
      const following = this.#next;
      this.#commentsAbove();
      if (!this.#accept(",") && this.#next.text !== closing)
        this.#unexpected(`\`,\` or ${code(closing)}`, following);
    }
    return items;
  }

  /** Skips to the next line that says something, and returns the comments directly above it. */
  #commentsAbove(): string[] {
    let lines: string[] = [];
    let previous: Token | undefined;
    while (this.#is("break") || this.#is("comment")) {
      const token = this.#take();
      if (token.kind === "comment") for (const line of linesOf(token)) lines.push(line);
      else if (previous?.kind === "break" && isBlankBetween(previous, token)) lines = [];
      previous = token;
    }
    return lines;
  }

  #trailingComments(): string[] {
    const comments: Token[] = [];
    while (this.#is("comment")) comments.push(this.#take());
    return comments.flatMap(linesOf);
  }

  #is(kind: Token["kind"]): boolean {
    return this.#next.kind === kind;
  }

  #take(): Token {
    const token = this.#next;
    this.#next = after(token);
    return token;
  }

  #accept(mark: string): boolean {
    const isThere = this.#is("mark") && this.#next.text === mark;
    if (isThere) this.#take();
    return isThere;
  }

  #expect(mark: string): void {
    if (!this.#accept(mark)) this.#unexpected(code(mark));
  }

  #name(expected: string): Token {
    return this.#is("name") ? this.#take() : this.#unexpected(expected);
  }

  #unexpected(expected: string, found = this.#next): never {
    return fail(found.place, `expected ${expected}, and found ${describeToken(found)}`);
  }
}

function after({ text, place }: Token): Token {
  return tokenAt(place.file, place.offset + text.length);
}

/** A field may be named `model` or `type`, but no brace follows its type. */
function startsBlock(word: Token): boolean {
  return blockKinds.some((it) => it === word.text) && after(after(word)).text === "{";
}

function isBlankBetween({ place: from }: Token, { place: to }: Token): boolean {
  return from.file.text.slice(from.offset, to.offset).trim() === "";
}

function linesOf({ text }: Token): string[] {
  if (text.startsWith("///")) return [text.slice(3).trim()];
  return text
    .slice(2, -2)
    .split("\n")
    .map((line) => line.replace(/^[\s*]+/, "").trim());
}
