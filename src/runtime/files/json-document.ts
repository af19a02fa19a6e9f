import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { isScalar, type Parsed } from "../data/node.js";
import { Lines } from "./json-lines.js";
import { Container, type Member, type Opener, type Parent, type Style } from "./json-tree.js";

/** Where one table's records are in a document. */
export interface Collection {
  /** The list of the records, or the object that they are filed in by key. */
  readonly parent: Parent;
  /** In the order in which they were read. */
  readonly records: readonly Member[];
}

/** A JSON or JSON Lines file, as a tree that can be edited and printed. A record stays text until it is edited. */
export class JsonDocument {
  /** One for each of the readings that it was made from. */
  readonly collections: readonly Collection[];
  readonly #root: Parent;
  readonly #before: string = "";
  readonly #after: string = "";
  readonly #encoding: string | null;
  readonly #hasCarriageReturns: boolean;

  constructor(bytes: Buffer, text: string, readings: readonly Parsed[]) {
    this.#encoding = getBOMEncoding(bytes);
    this.#hasCarriageReturns = bytes.includes("\r");
    const { root, records: lines = [] } = readings[0] ?? {};
    const style = styleOf(text, root === undefined);
    if (!root || isScalar(root)) {
      const parent = (this.#root = new Lines(lines, text, style));
      this.collections = readings.map(() => ({ parent, records: [...parent.members] }));
      return;
    }
    const starts = new Set(readings.flatMap(({ records }) => records.map(({ start }) => start)));
    const lists = new Set(readings.map(({ listStart }) => listStart));
    const members = new Map<number | undefined, Member>();
    const opens: Opener = ({ start }, member) => {
      members.set(start, member);
      return lists.has(start) || (lists.has(undefined) && !starts.has(start));
    };
    this.#root = Container.from(root, text, style, undefined, opens);
    [this.#before, this.#after] = [text.slice(0, root.start), text.slice(root.end)];
    this.collections = readings.map(({ records, listStart }) => {
      const list = members.get(listStart)?.value;
      return {
        parent: list instanceof Container ? list : this.#root,
        records: records.flatMap(({ start }) => members.get(start) ?? []),
      };
    });
  }

  /** In the encoding and with the line ends that the file had. */
  toBytes(): Buffer {
    const parts = [
      this.#encoding ? "\ufeff" : "",
      this.#before,
      this.#root.toString(),
      this.#after,
    ];
    const encoding = this.#encoding?.startsWith("utf-16") ? "utf16le" : "utf8";
    const texts = this.#hasCarriageReturns ? parts.map((it) => it.replaceAll("\n", "\r\n")) : parts;
    const bytes = Buffer.alloc(texts.reduce((sum, it) => sum + Buffer.byteLength(it, encoding), 0));
    texts.reduce((offset, it) => offset + bytes.write(it, offset, encoding), 0);
    return this.#encoding === "utf-16be" ? bytes.swap16() : bytes;
  }
}

function styleOf(text: string, isLines: boolean): Style {
  const colon = /^[^"]*"(?:[^"\\\n]|\\.)*"(: ?)/.exec(text)?.[1] ?? (isLines ? ":" : ": ");
  const isOneLine = isLines || (text.includes('"') && !text.trim().includes("\n"));
  return { indent: isOneLine ? "" : (/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "  "), colon };
}

/** The text of a file that has the shape of the record's own, and no other record. */
export function textAlone(record: Member): string {
  let text = record.value.toString();
  for (let member: Member | undefined = record; member; member = member.owner.holder)
    if (member.owner instanceof Container)
      text = member.owner.isList ? `[${text}]` : `{${member.label}${text}}`;
  return text;
}
