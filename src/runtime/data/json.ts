import {
  createScanner,
  type Node as JsonNode,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { Table } from "../store/table.js";
import { deepestJson } from "../values/json.js";
import type { Entry, Node, Parsed, Report } from "./node.js";
import { recordsIn } from "./shapes.js";

export function json(text: string, table: Table, report: Report): Parsed {
  const root = parseJson(text, 0, report);
  return root ? recordsIn(root, table, report) : { records: [] };
}

export function jsonLines(text: string, _table: Table, report: Report): Parsed {
  return { records: parseJsonLines(text, report) };
}

export function parseJsonLines(text: string, report: Report): Node[] {
  return [...text.matchAll(/\S[^\n]*/g)].flatMap(
    (line) => parseJson(line[0], line.index, report) ?? [],
  );
}

/** `base` is where the text starts in its file. Comments and trailing commas are let through. */
export function parseJson(text: string, base: number, report: Report): Node | undefined {
  const tooDeep = firstTooDeep(text);
  if (tooDeep !== undefined) {
    report(
      { start: base + tooDeep, end: base + tooDeep },
      `values are nested more than ${deepestJson} deep`,
    );
    return undefined;
  }
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (!error) return tree && convert(tree, text, base);
  const cause = printParseErrorCode(error.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  const start = base + error.offset;
  report({ start, end: start + error.length }, `this is not valid JSON: ${cause}`);
  return undefined;
}

/** The parser recurses, so depth is measured before it runs. */
function firstTooDeep(text: string): number | undefined {
  const scanner = createScanner(text, true);
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const sign = text[scanner.getTokenOffset()];
    if (sign === "]" || sign === "}") depth = Math.max(0, depth - 1);
    if ((sign === "[" || sign === "{") && ++depth > deepestJson) return scanner.getTokenOffset();
  }
  return undefined;
}

function convert(node: JsonNode, text: string, base: number): Node {
  const { type, offset, length, children = [] } = node;
  const span = { start: base + offset, end: base + offset + length };
  if (type === "array")
    return { kind: "list", items: children.map((it) => convert(it, text, base)), ...span };
  if (type === "object" || type === "property") {
    const entries = children.flatMap((property): Entry[] => {
      const [key, value] = (property.children ?? []).map((it) => convert(it, text, base));
      return key?.kind === "string" && value ? [{ key, value }] : [];
    });
    return { kind: "mapping", entries, ...span };
  }
  return {
    kind: type,
    text: type === "string" ? String(node.value) : text.slice(offset, offset + length),
    ...span,
  };
}
