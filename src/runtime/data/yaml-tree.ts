import {
  isAlias,
  isMap,
  isSeq,
  Lexer,
  type ParsedNode,
  parseDocument,
  Parser,
  type YAMLError,
  type YAMLMap,
} from "yaml";
import {
  type Entry,
  type Finding,
  isScalar,
  type Node,
  type Report,
  type Span,
} from "../values/data-node.js";
import { maxJsonDepth } from "../values/json.js";
import { ParseError, tryParse } from "./parse-error.js";
import { falseSpaceAdvice, fenceIn } from "./pasted-text.js";

/** How many values aliases may add to those that are written out. */
const maxAliased = 100_000;

/**
 * Parses a YAML document and resolves its aliases and `<<` merges. Returns undefined if it has an
 * error.
 */
export function parseYaml(text: string, report: Report): Node | undefined {
  const tooDeep = firstTooDeep(text);
  if (tooDeep !== undefined) {
    report({ start: tooDeep, end: tooDeep }, `values are nested more than ${maxJsonDepth} deep`);
    return undefined;
  }
  // The library's own check for repeated keys takes quadratic time.
  const document = parseDocument(text, { uniqueKeys: false, prettyErrors: false, schema: "core" });
  const [first] = [...document.errors, ...document.warnings];
  // Only the first error is reported, because it tends to cause the others.
  if (first) {
    const { at, message } = explainError(text, first);
    report(at, message);
    return undefined;
  }
  return tryParse(() => new Resolver().node(document.contents, { start: 0, end: 0 }).node, report);
}

/** Returns the parser's error, or the cause behind it. */
function explainError(text: string, { pos: [start, end], code, message }: YAMLError): Finding {
  const lineStart = start > 0 ? text.lastIndexOf("\n", start - 1) + 1 : 0;
  const lines = text.slice(lineStart, Math.max(end, start + 1));
  const own = code === "MULTIPLE_DOCS" ? "the file holds more than one document" : message;
  const isTabbed = /^ *\t/.test(lines) && !/^\s*[[{]/.test(text);
  const cause = isTabbed ? "Tabs are not allowed as indentation" : own;
  const advice = falseSpaceAdvice(lines);
  const whole = `this is not valid YAML: ${cause}${advice === undefined ? "" : `; ${advice}`}`;
  return fenceIn(text) ?? { at: { start, end }, message: whole };
}

/** Building the document recurses, so depth is measured before that. */
function firstTooDeep(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > maxJsonDepth + 2) return parser.offset;
  }
  return undefined;
}

interface Measured {
  readonly node: Node;
  readonly size: number;
  readonly depth: number;
}

class Resolver {
  readonly #anchors = new Map<string, Measured>();
  #aliased = 0;

  node(source: ParsedNode | null, fallback: Span): Measured {
    if (!source) return { node: { ...fallback, kind: "null", text: "" }, size: 1, depth: 0 };
    const span = { start: source.range[0], end: source.range[1] };
    if (isAlias(source)) return this.#alias(source.source, span);

    let measured: Measured;
    if (isMap(source)) measured = this.#mapping(source, span);
    else if (isSeq(source)) {
      const items = source.items.map((item) => this.node(item, span));
      measured = measureParent(
        { kind: "list", items: items.map(({ node }) => node), ...span },
        items,
      );
    } else {
      const type = source.value === null ? "null" : typeof source.value;
      const kind = type === "null" || type === "boolean" || type === "number" ? type : "string";
      measured = { node: { kind, text: source.source, ...span }, size: 1, depth: 0 };
    }
    if (source.anchor) this.#anchors.set(source.anchor, measured);
    return measured;
  }

  #alias(name: string, at: Span): Measured {
    const target = this.#anchors.get(name);
    if (!target)
      throw new ParseError(
        at,
        `no complete value before this is marked &${name}; quote a text that starts with *`,
      );
    this.#aliased += target.size;
    if (this.#aliased > maxAliased)
      throw new ParseError(at, `aliases expand to more than ${maxAliased} values`);
    return target;
  }

  #mapping(source: YAMLMap.Parsed, span: Span): Measured {
    const pairs = source.items.map((pair) => {
      const key = this.node(pair.key, span).node;
      if (!isScalar(key))
        throw new ParseError(key, "a key must be plain text; quote a text that starts with { or [");
      return { key, measured: this.node(pair.value, key) };
    });
    const written = pairs.map(({ key, measured }) => ({ key, value: measured.node }));
    const taken = new Set(written.map(({ key }) => key.text));
    const entries = written.flatMap((entry) =>
      entry.key.text === "<<" ? mergedEntries(entry.value, taken) : [entry],
    );
    return measureParent(
      { kind: "mapping", entries, ...span },
      pairs.map(({ measured }) => measured),
    );
  }
}

function mergedEntries(source: Node, taken: Set<string>): Entry[] {
  if (source.kind === "list") return source.items.flatMap((item) => mergedEntries(item, taken));
  if (source.kind !== "mapping")
    throw new ParseError(source, "<< takes a mapping, or a list of mappings");
  const fresh = source.entries.filter(({ key }) => !taken.has(key.text));
  for (const { key } of fresh) taken.add(key.text);
  return fresh;
}

function measureParent(node: Node, parts: Measured[]): Measured {
  const depth = 1 + parts.reduce((deepest, part) => Math.max(deepest, part.depth), 0);
  if (depth > maxJsonDepth)
    throw new ParseError(node, `values are nested more than ${maxJsonDepth} deep`);
  return { node, depth, size: parts.reduce((size, part) => size + part.size, 1) };
}
