import { maxFields } from "../../model/limits.js";
import { isBlank, unpack } from "../../runtime/data/cells.js";
import { ordersShownBy } from "../../runtime/data/dates.js";
import { marksShownBy } from "../../runtime/data/numbers.js";
import { parseBoolean } from "../../runtime/data/value-formats.js";
import type { Entry, Node, Scalar } from "../../runtime/values/data-node.js";
import { isFreeText } from "../../runtime/values/field.js";
import { listName } from "./inference.js";
import { maxChoices, maxStringLength, typeOf } from "./scalars.js";

const maxRemembered = 2000;
const numberFormat = { marks: [], mayUseDecimalCommas: false };

/**
 * Records the kinds of value in a column, and says which values could change its type. A type follows from
 * the kinds of value that occur, and there are few kinds, so memory does not grow with the file.
 */
export class ColumnProfile {
  readonly #name: string;
  readonly #kinds = new Set<string>();
  readonly #choices = new Set<string>();
  /** Texts whose kind is known. */
  readonly #remembered = new Set<string>();
  readonly #parts = new Map<string, ColumnProfile>();
  #items: ColumnProfile | undefined;
  /** Once a column has a plain text, no other value makes it a number or a date. */
  #isText = false;

  constructor(name: string) {
    this.#name = name;
  }

  isNew(node: Node): boolean {
    const inner = node.kind === "cell" ? this.#unpacked(node) : node;
    if (inner.kind === "mapping") return this.#hasNewPart(inner.entries);
    if (inner.kind !== "list") return this.#isNewScalar(inner);
    const items = (this.#items ??= new ColumnProfile(this.#name));
    const found = inner.items.filter((it) =>
      it.kind === "cell" ? items.#isNewScalar(it) : items.isNew(it),
    );
    const form = node.kind === "cell" ? /^\[.*\]$/s.test(node.text) : "";
    return this.#add(`list ${form} ${inner.items.length > 1}`) || found.length > 0;
  }

  #unpacked(cell: Scalar): Node {
    if (cell.text.startsWith("{")) return unpack({ type: "json" }, cell);
    const mayBeList = cell.text.startsWith("[") || (cell.text !== "" && listName.test(this.#name));
    return mayBeList ? unpack({ type: "string", list: true }, cell) : cell;
  }

  #hasNewPart(entries: readonly Entry[]): boolean {
    let isNew = this.#add("object");
    for (const { key, value } of entries) {
      if (!this.#parts.has(key.text) && this.#parts.size <= maxFields)
        this.#parts.set(key.text, new ColumnProfile(key.text));
      if (this.#parts.get(key.text)?.isNew(value)) isNew = true;
    }
    const given = new Set(entries.map(({ key }) => key.text));
    for (const [name, part] of this.#parts)
      if (!given.has(name) && part.#add("absent")) isNew = true;
    return isNew;
  }

  #isNewScalar(scalar: Scalar): boolean {
    const { kind, text } = scalar;
    if (text === "" || kind === "null") return this.#add(`empty ${kind}`);
    const isChoice = this.#choices.size <= maxChoices && !this.#choices.has(text);
    if (isChoice) this.#choices.add(text);
    if (text.length > maxStringLength) return this.#add(`long ${this.#kindOf(scalar)}`) || isChoice;
    if (this.#isText) return isChoice;
    // Short numbers with the same pattern of digits are of one kind.
    const pattern = /^-?\d{1,9}(?:[.,]\d{1,6})?$/.test(text) ? text.replace(/[2-9]/g, "1") : text;
    if (!isChoice && this.#remembered.has(kind + pattern)) return false;
    if (this.#remembered.size >= maxRemembered) this.#remembered.clear();
    this.#remembered.add(kind + pattern);
    return this.#add(this.#kindOf(scalar)) || isChoice;
  }

  /** Returns all that the inference can tell from one value. */
  #kindOf(scalar: Scalar): string {
    const { kind, text } = scalar;
    const column = { name: this.#name, scalars: [scalar], areItems: false };
    const { field, doubt, serial } = typeOf(column, numberFormat);
    const word = typeof parseBoolean(text) === "boolean" ? text.toLowerCase() : "";
    const isEmpty = isBlank({ type: "number", optional: true }, scalar);
    const formats = [marksShownBy([text]), ordersShownBy([text])];
    if (isFreeText(field) && !doubt && !word && !isEmpty && /\p{L}/u.test(text))
      this.#isText = true;
    const flags = [doubt, serial, isEmpty, /\de/i.test(text)].map(Boolean);
    return [kind, field.type, field.zone, word, ...flags, ...formats].join();
  }

  #add(kind: string): boolean {
    return !this.#kinds.has(kind) && Boolean(this.#kinds.add(kind));
  }
}
