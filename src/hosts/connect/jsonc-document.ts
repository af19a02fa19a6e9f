import { isDeepStrictEqual } from "node:util";
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { positionAt } from "../../runtime/data/decode.js";

const syntax = { allowTrailingComma: true, allowEmptyContent: true };

/** A JSON file with comments. An edit leaves every other byte unchanged. */
export class JsoncDocument {
  readonly #file: string;
  readonly #bom: string;
  readonly #eol: string;
  readonly #indentUnit: string;
  #text: string;

  constructor(file: string, text: string) {
    this.#file = file;
    this.#bom = text.startsWith("\ufeff") ? "\ufeff" : "";
    this.#text = text.slice(this.#bom.length);
    this.#eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.#indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const errors: ParseError[] = [];
    const root = parseTree(this.#text, errors, syntax);
    // The error has no code frame, because such files hold other servers' secrets.
    const [problem] = errors;
    if (problem) this.#refuse(problem, `is not valid JSON (${printParseErrorCode(problem.error)})`);
    if (!root) this.#text += `${/[^\n]$/.test(this.#text) ? this.#eol : ""}{}${this.#eol}`;
  }

  get text(): string {
    return this.#bom + this.#text;
  }

  get(path: readonly string[]): unknown {
    const { node, rest } = this.#walk(path);
    return rest.length === 0 ? JSON.parse(JSON.stringify(getNodeValue(node))) : undefined;
  }

  set(path: readonly string[], value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const { node, rest } = this.#walk(path);
    const [key, ...inner] = rest;
    if (key === undefined) {
      const content = this.#print(value, this.#indentAt(node.offset));
      this.#text = applyEdits(this.#text, [{ offset: node.offset, length: node.length, content }]);
    } else {
      const nested = inner.reduceRight((held, name) => ({ [name]: held }), value);
      this.#append(node, key, nested);
    }
  }

  /** Returns the deepest node on a path, and the keys that are missing below it. */
  #walk(path: readonly string[]): { node: Node; rest: readonly string[] } {
    let node = parseTree(this.#text, [], syntax) ?? this.#refuse({ offset: 0 }, "is empty");
    for (const [depth, key] of path.entries()) {
      if (node.type !== "object")
        this.#refuse(node, `has no object ${depth > 0 ? `in "${path[depth - 1]}"` : "at its top"}`);
      const [, duplicate] =
        node.children?.filter(({ children }) => children?.[0]?.value === key) ?? [];
      if (duplicate) this.#refuse(duplicate, `has "${key}" twice`);
      const child = findNodeAtLocation(node, [key]);
      if (!child) return { node, rest: path.slice(depth) };
      node = child;
    }
    return { node, rest: [] };
  }

  // The library's `modify` reformats the neighbour, and moves its trailing comment to the new key.
  #append(object: Node, key: string, value: unknown): void {
    const last = object.children?.at(-1);
    const outer = this.#indentAt(object.offset);
    const isMultiline = last && this.#text.slice(object.offset, last.offset).includes("\n");
    const indent = isMultiline ? this.#indentAt(last.offset) : outer + this.#indentUnit;
    const close = object.offset + object.length - 1;
    const end = this.#text.slice(0, close).trimEnd().length;
    const lastEnd = last ? last.offset + last.length : end;
    const scanner = createScanner(this.#text.slice(lastEnd), true);
    scanner.scan();
    const comma = last && this.#text[lastEnd + scanner.getTokenOffset()] === "," ? "," : "";
    const closing = this.#text.slice(end, close).includes("\n") ? "" : this.#eol + outer;
    this.#text = [
      this.#text.slice(0, lastEnd),
      last && !comma ? "," : "",
      this.#text.slice(lastEnd, end),
      `${this.#eol}${indent}${JSON.stringify(key)}: ${this.#print(value, indent)}${comma}${closing}`,
      this.#text.slice(closing ? close : end),
    ].join("");
  }

  #print(value: unknown, indent: string): string {
    return JSON.stringify(value, undefined, this.#indentUnit).replaceAll("\n", this.#eol + indent);
  }

  #indentAt(offset: number): string {
    const line = this.#text.slice(this.#text.lastIndexOf("\n", offset) + 1, offset);
    return /^[ \t]*/.exec(line)?.[0] ?? "";
  }

  #refuse({ offset }: { offset: number }, problem: string): never {
    const { line, column } = positionAt(this.#text, offset);
    throw new CannotRunError(
      `${this.#file}:${line}:${column} ${problem}`,
      "nothing was written; fix the file, and run the command again",
    );
  }
}
