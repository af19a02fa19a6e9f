import { basename, extname } from "node:path";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { allEngines } from "../../engines/index.js";
import { type DataFormat, formatByExtension } from "../../model/data.js";
import { decode, encodingAdvice, positionAt } from "../../runtime/data/decode.js";
import { parseJson } from "../../runtime/data/json.js";
import { maxDataFileBytes } from "../../runtime/data/records.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Span } from "../../runtime/values/data-node.js";
import type { Sources } from "../../spec/sources.js";

const asCsv = "export its table as CSV";

type Signature = [start: RegExp, kind: string, hint: string];

/** The first characters of formats that are not text records. */
const unsupportedFormats: Signature[] = [
  [/^PK\p{Cc}{2}/u, "a workbook such as .xlsx, or another zip archive", asCsv],
  [/^\ufffd{2}\p{Cc}\u0871\p{Cc}/u, "an .xls workbook", asCsv],
  [/^\p{Cc}\ufffd\p{Cc}/u, "compressed with gzip", "unpack it first"],
  [/^%PDF-/, "a PDF document", asCsv],
  ...allEngines.flatMap(({ title, location }): Signature[] =>
    location.key === "path"
      ? [[location.signature, `a ${title} database`, "give it a name that ends in .db"]]
      : [],
  ),
  [
    /^\s*<(?:!doctype|!--|\?xml|(?:html|head|body|table|meta|div)[\s>])/i,
    "HTML or XML",
    "if it was downloaded, save the raw file and not the page that shows it",
  ],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer", "fetch the file with `git lfs pull`"],
];

/** A data file's text. The constructor throws if the content does not match the format. */
export class DataFile {
  readonly name: string;
  readonly format: DataFormat;
  readonly bytes: Uint8Array;
  readonly text: string;

  constructor(path: string, sources: Sources) {
    this.name = basename(path);
    const bytes = sources.read(path, maxDataFileBytes);
    if (!(bytes instanceof Uint8Array))
      throw new CannotRunError(`${code(this.name)} ${bytes.reason}`);
    const { text, invalidAt } = decode(bytes);
    this.bytes = bytes;
    this.text = text;

    const [, kind, hint] = unsupportedFormats.find(([start]) => start.test(text)) ?? [];
    if (kind !== undefined) this.refuse({ start: 0 }, `the file is ${kind}`, hint);
    const format = formatByExtension.get(extname(path).toLowerCase());
    if (!format) {
      throw new CannotRunError(
        `the format of ${code(this.name)} is not known`,
        `a data file's name ends in ${joinList([...formatByExtension.keys()], "or")}`,
      );
    }
    this.format = format;
    if (invalidAt !== undefined) this.refuse({ start: invalidAt }, encodingAdvice);
    if (text.trim() === "") this.refuse({ start: 0 }, "the file is empty");
    const actual = jsonExtensionOf(text, format);
    if (actual !== undefined) {
      const content = actual === ".json" ? "one JSON document" : "JSON Lines";
      this.refuse(
        { start: 0 },
        `the file holds ${content}`,
        `give it a name that ends in ${actual}`,
      );
    }
  }

  lineOf({ start }: Pick<Span, "start">): number {
    return positionAt(this.text, start).line;
  }

  refuse(at: Pick<Span, "start">, message: string, hint?: string): never {
    throw new CannotRunError(`${this.name}:${this.lineOf(at)}: ${message}`, hint);
  }

  /** The readers' error callback. The first error ends the import. */
  readonly report = (at: Span, message: string): never => this.refuse(at, message);
}

/** Returns the right extension for a JSON or JSON Lines file that has the wrong one. */
function jsonExtensionOf(text: string, format: DataFormat): string | undefined {
  if (format === "yaml" || !/^\s*[[{]/.test(text)) return undefined;
  const parsed = (part: string) => parseJson(part, 0, () => undefined);
  const [first = "", second] = text.trim().split(/\n\s*/, 2);
  const startsWithRecord = /^\{.*\}\s*$/.test(first) && parsed(first) !== undefined;
  if (startsWithRecord && second?.startsWith("{"))
    return format === "jsonLines" ? undefined : ".jsonl";
  if (format === "json" || (format === "jsonLines" && startsWithRecord)) return undefined;
  return parsed(text) && ".json";
}
