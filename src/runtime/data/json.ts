import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import type { Entry, List, Mapping, Node, Parsed, Report, Scalar } from "../values/data-node.js";
import { maxJsonDepth } from "../values/json.js";
import type { Table } from "../values/table.js";
import { ParseError, tryParse } from "./parse-error.js";
import { falseSpaceAdvice, fenceIn } from "./pasted-text.js";
import { recordsIn } from "./shapes.js";

/** A longer object holds many records, and parsing it again would cost more than keeping it. */
const maxLazyLength = 2 ** 16;

export function json(text: string, table: Table, report: Report): Parsed {
  const root = parseJson(text, 0, report, { lazyFrom: 1 });
  return root ? { ...recordsIn(root, table, report), root } : { records: [] };
}

export function jsonLines(text: string, _table: Table, report: Report): Parsed {
  return { records: parseJsonLines(text, report, 0) };
}

export function parseJsonLines(text: string, report: Report, lazyFrom?: number): Node[] {
  if (/^\s*[[{] *\n/.test(text)) {
    report(
      { start: 0, end: 0 },
      "the file holds one JSON document; give it a name that ends in .json",
    );
    return [];
  }
  const options = { lazyFrom, mayBeEmpty: true };
  return Array.from(text.matchAll(/\S[^\n]*/g), (line) =>
    parseJson(line[0], line.index, report, options),
  ).filter((node) => node !== undefined);
}

interface Options {
  /** Objects at this depth and below keep only their text. A file's tree is many times its size. */
  readonly lazyFrom?: number | undefined;
  /** Whether a text with only comments is accepted. */
  readonly mayBeEmpty?: boolean;
}

/** `base` is the text's offset in its file. Comments and trailing commas are allowed. */
export function parseJson(
  text: string,
  base: number,
  report: Report,
  options: Options = {},
): Node | undefined {
  return tryParse(() => treeOf(text, base, options), report);
}

/** An object that is parsed again each time that its entries are read. */
class LazyMapping implements Mapping {
  readonly start: number;
  readonly #text: string;

  constructor(text: string, start: number) {
    this.start = start;
    this.#text = text;
  }

  get kind(): "mapping" {
    return "mapping";
  }

  get end(): number {
    return this.start + this.#text.length;
  }

  get entries(): readonly Entry[] {
    const node = treeOf(this.#text, this.start, { lazyFrom: 1 });
    return node?.kind === "mapping" ? node.entries : [];
  }
}

/** A list or an object that has not been closed yet. */
interface OpenContainer {
  readonly offset: number;
  readonly items: Node[];
  readonly entries: Entry[];
  key: Scalar | undefined;
}

function treeOf(
  text: string,
  base: number,
  { lazyFrom = Infinity, mayBeEmpty = false }: Options,
): Node | undefined {
  const open: OpenContainer[] = [];
  let root: Node | undefined;
  const scalar = (kind: Scalar["kind"], value: string, offset: number, length: number): Scalar => ({
    kind,
    text: value,
    start: base + offset,
    end: base + offset + length,
  });
  const add = (value: Node) => {
    const outer = open.at(-1);
    if (outer?.key) outer.entries.push({ key: outer.key, value });
    else if (outer) outer.items.push(value);
    else root = value;
  };
  const begin = (offset: number) => {
    // The parser recurses, so it is stopped before the stack runs out.
    if (open.push({ offset, items: [], entries: [], key: undefined }) > maxJsonDepth)
      throw new ParseError(
        { start: base + offset, end: base + offset },
        `values are nested more than ${maxJsonDepth} deep`,
      );
  };
  const end = (kind: (List | Mapping)["kind"], last: number) => {
    const { offset = 0, items = [], entries = [] } = open.pop() ?? {};
    const [start, after] = [base + offset, base + last + 1];
    if (kind === "list") add({ kind, items, start, end: after });
    else if (open.length < lazyFrom || last - offset > maxLazyLength)
      add({ kind, entries, start, end: after });
    else add(new LazyMapping(text.slice(offset, last + 1), start));
  };
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: (offset) => end("mapping", offset),
      onArrayEnd: (offset) => end("list", offset),
      onObjectProperty(name, offset, length) {
        const outer = open.at(-1);
        if (outer) outer.key = scalar("string", name, offset, length);
      },
      onLiteralValue(value: unknown, offset, length) {
        if (typeof value === "string") return add(scalar("string", value, offset, length));
        const kind = value === null ? "null" : typeof value === "number" ? "number" : "boolean";
        add(scalar(kind, text.slice(offset, offset + length), offset, length));
      },
      onError(code, offset, length) {
        throw new ParseError(
          { start: base + offset, end: base + offset + length },
          errorMessage(code, text.slice(offset, offset + 20)),
        );
      },
    },
    { allowTrailingComma: true, allowEmptyContent: mayBeEmpty },
  );
  return root;
}

/** What other languages and word processors write, where the parser sees only an invalid symbol. */
const invalidSymbols: [start: RegExp, cause: string][] = [
  [/^-?(?:NaN|Infinity)/, "it has no NaN or Infinity; write null"],
  [/^(?:True|False|None)/, "write true, false and null in lower case"],
  [/^['‘’“”„]/, 'a text needs straight double quotes, "like this"'],
];

/** `rest` is the text from the error on. */
function errorMessage(code: ParseErrorCode, rest: string): string {
  const cause =
    invalidSymbols.find(([start]) => start.test(rest))?.[1] ??
    falseSpaceAdvice(rest.slice(0, 1)) ??
    printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
  return fenceIn(rest.slice(0, 3))?.message ?? `this is not valid JSON: ${cause}`;
}
