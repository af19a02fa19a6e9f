import { basename, extname } from "node:path";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { allEngines } from "../../engines/index.js";
import { formatByExtension, type readers } from "../../model/data.js";
import { dataEncodingAdvice, decode } from "../../runtime/data/decode.js";
import { parseJson } from "../../runtime/data/json.js";
import { maxDataFileBytes } from "../../runtime/data/records.js";
import { joinList } from "../../runtime/text/wording.js";
import type { Sources } from "../../spec/sources.js";
import { DataText } from "./text.js";

type Signature = [start: RegExp, kind: string, hint: string];

/** The first characters of formats that are not text records. */
const unsupportedFormats: Signature[] = [
  [
    /^PK\p{Cc}{2}/u,
    "a workbook such as .xlsx, or another zip archive",
    "give a workbook a name that ends in .xlsx, or unpack the archive",
  ],
  [/^\ufffd{2}\p{Cc}\u0871\p{Cc}/u, "an .xls workbook", "save it as .xlsx"],
  [/^\p{Cc}\ufffd\p{Cc}/u, "compressed with gzip", "unpack it first"],
  [/^%PDF-/, "a PDF document", "export its table as CSV"],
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

export type TextFormat = keyof typeof readers;

export interface DataFile {
  readonly file: DataText;
  readonly format: TextFormat;
}

/** Returns a data file's text. Throws if the content does not match the format. */
export function readDataFile(path: string, sources: Sources, encoding?: string): DataFile {
  const name = basename(path);
  const bytes = sources.read(path, maxDataFileBytes);
  if (!(bytes instanceof Uint8Array))
    throw new CannotRunError(
      `${code(name)} ${bytes.reason}`,
      bytes.code === "too-large" ? "only a CSV or TSV file can be larger" : undefined,
    );
  const { text, invalidAt } = decode(bytes, encoding);
  const file = new DataText(name, text);
  // The signatures of other formats do not depend on the encoding that was given.
  refuseOtherFormat(new DataText(name, decode(bytes.subarray(0, 1000)).text));
  const format = formatByExtension.get(extname(path).toLowerCase());
  if (!format || format === "workbook") {
    throw new CannotRunError(
      `the format of ${code(name)} is not known`,
      `a data file's name ends in ${joinList([...formatByExtension.keys()], "or")}`,
    );
  }
  if (invalidAt !== undefined)
    file.refuse({ start: invalidAt }, dataEncodingAdvice("--encoding", encoding, text[invalidAt]));
  refuseOtherContent(file, format);
  return { file, format };
}

function refuseOtherFormat(file: DataText): void {
  const [, kind, hint] = unsupportedFormats.find(([start]) => start.test(file.text)) ?? [];
  if (kind !== undefined) file.refuse({ start: 0 }, `the file is ${kind}`, hint);
}

export function refuseOtherContent(file: DataText, format: TextFormat): void {
  refuseOtherFormat(file);
  if (file.text.trim() === "") file.refuse({ start: 0 }, "the file is empty");
  const actual = jsonExtensionOf(file.text, format);
  if (actual === undefined) return;
  const content = actual === ".json" ? "one JSON document" : "JSON Lines";
  file.refuse({ start: 0 }, `the file holds ${content}`, `give it a name that ends in ${actual}`);
}

/** Returns the right extension for a JSON or JSON Lines file that has the wrong one. */
function jsonExtensionOf(text: string, format: TextFormat): string | undefined {
  if (format === "yaml" || !/^\s*[[{]/.test(text)) return undefined;
  const parsed = (part: string) => parseJson(part, 0, () => undefined);
  const [first = "", second] = text.trim().split(/\n\s*/, 2);
  const startsWithRecord = /^\{.*\}\s*$/.test(first) && parsed(first) !== undefined;
  if (startsWithRecord && second?.startsWith("{"))
    return format === "jsonLines" ? undefined : ".jsonl";
  if (format === "json" || (format === "jsonLines" && startsWithRecord)) return undefined;
  return parsed(text) && ".json";
}
