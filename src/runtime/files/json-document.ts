import { parseJson, parseJsonLines } from "../data/json.js";
import { Container, type Style } from "./json-tree.js";

/** The text of a JSON or JSON Lines file, as a tree that can be edited and printed. */
export class JsonDocument {
  /** By the offset that each started at when the file was read. */
  readonly containers = new Map<number, Container>();
  /** For JSON Lines, a list of the lines. */
  readonly root: Container;
  readonly #print: () => string;

  constructor(text: string, isLines: boolean) {
    const colon = /^[^"]*"(?:[^"\\\n]|\\.)*"(: ?)/.exec(text)?.[1] ?? (isLines ? ":" : ": ");
    const isOneLine = isLines || (text.includes('"') && !text.trim().includes("\n"));
    const style: Style = {
      indent: isOneLine ? "" : (/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "  "),
      colon,
    };
    const lines = isLines ? parseJsonLines(text, () => undefined) : [];
    const node = isLines
      ? ({ kind: "list", items: lines, start: -1, end: text.length } as const)
      : parseJson(text, 0, () => undefined);
    const root = node && Container.from(node, text, style, this.containers);
    if (!node || !(root instanceof Container))
      throw new Error("The file was read as records, yet holds none");
    this.root = root;
    // A file of no lines is one line end, which tells it from a file that is being saved.
    this.#print = isLines
      ? () => `${[...root.members].map(({ value }) => value.toString()).join("\n")}\n`
      : () => text.slice(0, node.start) + root.toString() + text.slice(node.end);
  }

  toString(): string {
    return this.#print();
  }
}
