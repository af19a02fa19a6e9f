import { isScalar, type Parsed } from "../../values/data-node.js";
import { Lines } from "./json-lines.js";
import { Container, type Member, type Opener, type Parent, type Style } from "./json-tree.js";
import { encodeText, type Encoding, encodingOf } from "./output.js";

/** Where one table's records are in a document. */
export interface Collection {
  /** The list of the records, or the object that holds them by key. */
  readonly parent: Parent;
  /** The records, in the order in which they were read. */
  readonly records: Iterable<Member>;
}

/** A JSON or JSON Lines file, as a tree that can be edited and printed. A record stays text until it is edited. */
export class JsonDocument {
  /** One collection for each reading that was passed to the constructor. */
  readonly collections: readonly Collection[];
  readonly #root: Parent;
  readonly #before: string = "";
  readonly #after: string = "";
  readonly #encoding: Encoding;

  constructor(bytes: Buffer, text: string, readings: readonly Parsed[]) {
    this.#encoding = encodingOf(bytes);
    const { root, records: lines = [] } = readings[0] ?? {};
    const style = styleOf(text, root === undefined);
    if (!root || isScalar(root)) {
      const parent = (this.#root = new Lines(lines, text, style));
      this.collections = readings.map(() => ({ parent, records: parent.members }));
      return;
    }
    const lists = new Map<number | undefined, Member | undefined>(
      readings.map(({ listStart }) => [listStart, undefined]),
    );
    // Records that are nested by key fill the whole file, and are in file order.
    const keyed = lists.has(undefined) ? readings[0]?.records : undefined;
    const keyedMembers: Member[] = [];
    const opens: Opener = ({ start }, member) => {
      if (lists.has(start)) lists.set(start, member);
      if (keyed?.[keyedMembers.length]?.start !== start) return lists.has(start) || !!keyed;
      keyedMembers.push(member);
      return false;
    };
    this.#root = Container.from(root, text, style, undefined, opens);
    [this.#before, this.#after] = [text.slice(0, root.start), text.slice(root.end)];
    this.collections = readings.map(({ listStart }) => {
      const list = lists.get(listStart)?.value;
      const parent = list instanceof Container ? list : this.#root;
      return { parent, records: keyed ? keyedMembers : parent.members };
    });
  }

  /** Prints the document with the file's original encoding and line endings. */
  toBytes(expectedSize: number): Buffer {
    return encodeText(this.#encoding, expectedSize, (write) => {
      write(this.#before);
      this.#root.print(write);
      write(this.#after);
    });
  }
}

function styleOf(text: string, isLines: boolean): Style {
  const colon = /^[^"]*"(?:[^"\\\n]|\\.)*"(: ?)/.exec(text)?.[1] ?? (isLines ? ":" : ": ");
  const isOneLine = isLines || (text.includes('"') && !text.trim().includes("\n"));
  return { indent: isOneLine ? "" : (/^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "  "), colon };
}

/** Returns the text of a file that has the same structure but holds only this record. */
export function singleRecordText(record: Member): string {
  let text = record.value.toString();
  for (let member: Member | undefined = record; member; member = member.owner.holder)
    if (member.owner instanceof Container)
      text = member.owner.isList ? `[${text}]` : `{${member.label}${text}}`;
  return text;
}
