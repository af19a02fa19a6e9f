import { basename, extname } from "node:path";
import { parse, YAMLError } from "yaml";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { messageOf } from "../../runtime/common/errors.js";
import { decode, encodingAdvice } from "../../runtime/data/decode.js";
import { falseSpaceAdvice, fenceIn } from "../../runtime/data/pasted-text.js";
import { isObject } from "../../runtime/values/json.js";
import { type Sources, readTextFile } from "../../spec/sources.js";
import type { ImportRequest } from "../draft.js";
import { versionKeyIn } from "./version-key.js";

const maxDocumentBytes = 100 * 2 ** 20;

/** The files of one document, each parsed once. */
export class DocumentFiles {
  readonly #sources: Sources;
  readonly #parsed = new Map<string, unknown>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** `subject` is the file's name in error messages. */
  read(file: string, subject = code(basename(file))): unknown {
    if (this.#parsed.has(file)) return this.#parsed.get(file);
    const bytes = this.#sources.read(file, maxDocumentBytes);
    if (!(bytes instanceof Uint8Array)) throw new CannotRunError(`${subject} ${bytes.reason}`);
    const { text, invalidAt } = decode(bytes);
    if (invalidAt !== undefined)
      throw new CannotRunError(`${subject} cannot be read`, encodingAdvice);
    try {
      this.#parsed.set(file, parseDocument(file, text));
    } catch (error) {
      const cause =
        fenceIn(text)?.message.replace("this line is", "it has") ??
        messageOf(error).replace(/:?\n.*/s, "");
      throw new CannotRunError(
        `${subject} is not valid ${isJsonFile(file) ? "JSON" : "YAML"}: ${cause}`,
        error instanceof YAMLError ? falseSpaceAdvice(text.slice(...error.pos)) : undefined,
      );
    }
    return this.#parsed.get(file);
  }
}

function isJsonFile(file: string): boolean {
  return extname(file).toLowerCase() === ".json";
}

function parseDocument(file: string, text: string): unknown {
  if (isJsonFile(file)) return JSON.parse(text);
  // The library's check for repeated keys takes quadratic time.
  return parse(text, { uniqueKeys: false, merge: true, maxAliasCount: 10_000, logLevel: "error" });
}

/** Whether a file declares itself an OpenAPI or Swagger document. It may still be invalid. */
export function isOpenApi({ source, sources }: Pick<ImportRequest, "source" | "sources">): boolean {
  const text = readTextFile(sources, source, maxDocumentBytes) ?? "";
  // A comment or a code fence before JSON makes the document invalid, but does not make it a data file.
  const isJson = /^\s*(?:(?:\/\/|```).*\n\s*){0,20}\{/.test(text);
  if (!isJson) {
    const key = versionKeyIn(text);
    return key !== undefined && key.hasVersion && key.format !== "asyncapi";
  }
  if (!/\b(?:openapi|swagger)["']?\s*:\s*["']?\d/.test(text)) return false;
  try {
    const root = parseDocument(source, text);
    return isObject(root) && (root["openapi"] ?? root["swagger"]) !== undefined;
  } catch {
    // A data file may have comments, and records that mention the key.
    return /^\s*\{/.test(text) || /\{\s*"(?:openapi|swagger)"/.test(text.slice(0, 2000));
  }
}
