import type { Location } from "../diagnostics/diagnostic.js";
import {
  type Entry,
  isScalar,
  type Mapping,
  type Node,
  type Span,
} from "../runtime/values/data-node.js";

interface Source {
  readonly file: string;
  readonly text: string;
}

const indexes = new WeakMap<Mapping, Map<string, Entry>>();

function entryOf(mapping: Mapping, name: string): Entry | undefined {
  const index =
    indexes.get(mapping) ?? new Map(mapping.entries.map((entry) => [entry.key.text, entry]));
  indexes.set(mapping, index);
  return index.get(name);
}

/**
 * A value's place in a spec file. A place that does not exist falls back to its nearest existing
 * ancestor.
 */
export class Place {
  readonly source: Source;
  readonly node: Node;
  readonly #key: Span | undefined;

  constructor(source: Source, node: Node, key?: Span) {
    this.source = source;
    this.node = node;
    this.#key = key;
  }

  at(...[step, ...rest]: readonly PropertyKey[]): Place {
    if (step === undefined) return this;
    const { node, source } = this;
    const entry = node.kind === "mapping" ? entryOf(node, String(step)) : undefined;
    const inner =
      node.kind === "list" && typeof step === "number" ? node.items[step] : entry?.value;
    return inner ? new Place(source, inner, entry?.key).at(...rest) : this;
  }

  /** Whether this is a mapping that has the key, even with a value that is invalid. */
  has(key: string): boolean {
    return this.node.kind === "mapping" && entryOf(this.node, key) !== undefined;
  }

  /** The place of this value's key. */
  get key(): Place {
    return this.#key ? new Place(this.source, { ...this.#key, kind: "string", text: "" }) : this;
  }

  /** Returns the place of the word at an index of the text, skipping YAML's quotes, indents and folds. */
  wordAt(index: number): Place {
    const { source, node, text } = this;
    const written = source.text.slice(node.start, node.end);
    let at = /^(?:[|>].*|["'])?/.exec(written)?.[0].length ?? 0;
    const [word = ""] = /\w+|\S/.exec(text.slice(index)) ?? [];
    for (const character of text.slice(0, index).replace(/\s/g, ""))
      at = written.indexOf(character, at) + 1;
    const found = word === "" ? at - 1 : written.indexOf(word, at);
    if (found < 0) return this;
    const start = node.start + found;
    return new Place(source, {
      kind: "string",
      text: word,
      start,
      end: start + (word.length || 1),
    });
  }

  /** A scalar exactly as it was written: `1.10`, not 1.1. */
  get text(): string {
    return isScalar(this.node) ? this.node.text : "";
  }

  /** A mapping can be very long, so the location of its key is used instead. */
  get location(): Location {
    const { node, source } = this;
    const { start, end } = isScalar(node) && node.end > node.start ? node : (this.#key ?? node);
    return { file: source.file, excerpt: { text: source.text, start, end } };
  }
}
