import { basename, dirname, resolve } from "node:path";
import { unescape } from "node:querystring";
import { CannotRunError, code, suggest } from "../../diagnostics/diagnostic.js";
import { isObject } from "../../runtime/values/json.js";
import type { DocumentFiles } from "./document.js";

/**
 * A value in a document. Few documents are fully valid, so a missing value or one of the wrong type
 * reads as empty. A `$ref` is followed only when it is needed, so `--exclude` can avoid a broken
 * one.
 */
export class DocumentNode {
  readonly value: unknown;
  readonly #file: string;
  readonly #files: DocumentFiles;

  constructor(value: unknown, file: string, files: DocumentFiles) {
    this.value = value;
    this.#file = file;
    this.#files = files;
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get text(): string | undefined {
    const isText = typeof this.value === "string" || typeof this.value === "number";
    return (isText && String(this.value)) || undefined;
  }

  get items(): DocumentNode[] {
    return Array.isArray(this.value) ? this.value.map((item) => this.withValue(item)) : [];
  }

  get texts(): string[] {
    return this.items.flatMap((item) => item.text ?? []);
  }

  get entries(): [string, DocumentNode][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.at(key)]) : [];
  }

  at(key: string): DocumentNode {
    const { value } = this;
    const has = typeof value === "object" && value !== null && Object.hasOwn(value, key);
    return this.withValue(has ? Reflect.get(value, key) : undefined);
  }

  /** Wraps another value whose references are relative to the same file. */
  withValue(value: unknown): DocumentNode {
    return new DocumentNode(value, this.#file, this.#files);
  }

  /** The node at the end of this node's chain of references. */
  get resolved(): DocumentNode {
    return this.#follow(new Set());
  }

  /** The node that this node's own `$ref` points at. */
  get target(): DocumentNode | undefined {
    const ref = this.at("$ref").value;
    if (typeof ref !== "string") return undefined;
    if (/^(?:[a-z][a-z\d+.-]+:|[/\\]{2})/i.test(ref))
      throw new CannotRunError(
        `${this.#subject} is a URL, and mcpgen fetches nothing`,
        "save that file beside the document, and refer to it by its path",
      );
    const [path = "", pointer = ""] = ref.split(/#(.*)/s).map((it) => unescape(it));
    const file = path === "" ? this.#file : resolve(dirname(this.#file), path);
    const root = this.#files.read(file, `the file of ${this.#subject}`);
    let part = new DocumentNode(root, file, this.#files);
    for (const step of pointer === "" ? [] : pointer.replace(/^\//, "").split("/")) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      const parent = part;
      part = parent.at(key);
      if (part.exists) continue;
      const known = parent.entries.map(([it]) => it);
      throw new CannotRunError(
        `${this.#subject} points at nothing: there is no ${code(key)}`,
        suggest(key, known),
      );
    }
    return part;
  }

  #follow(seen: Set<unknown>): DocumentNode {
    if (seen.has(this.value)) throw new CannotRunError(`${this.#subject} leads back to itself`);
    const { target } = this;
    return target ? target.#follow(seen.add(this.value)) : this;
  }

  get #subject(): string {
    return `the $ref \`${this.at("$ref").text}\` in ${code(basename(this.#file))}`;
  }
}
