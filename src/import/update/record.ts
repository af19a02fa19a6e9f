import { basename } from "node:path";
import { z } from "zod";
import { CannotRunError, code } from "../../diagnostics/diagnostic.js";
import { decode } from "../../runtime/data/decode.js";
import { missingFile, type Sources } from "../../spec/sources.js";
import { printMapping } from "../print.js";
import { toolStyles } from "../tool-styles.js";
import { valueIn } from "./tree.js";
import { YamlText } from "./yaml-text.js";

const format = 1;
const maxBytes = 16 * 2 ** 20;

const texts = z.array(z.string()).optional();

const optionsSchema = z.strictObject({
  /** The server's name at the first import, from which an API's variables are named. */
  name: z.string(),
  write: z.boolean().optional(),
  tools: z.enum(toolStyles).optional(),
  only: texts,
  exclude: texts,
  schema: z.string().optional(),
  encoding: z.string().optional(),
});

const importSchema = z.strictObject({
  kind: z.string(),
  options: optionsSchema,
  /** The patterns of `only` and `exclude` that matched nothing. */
  unmatched: texts,
  /** What the user removed, and the source has lost since. */
  absent: texts,
  /** The digests of the warnings and steps that have been shown. */
  shown: texts,
  draft: z.record(z.string(), z.unknown()),
});

const recordSchema = z.strictObject({
  format: z.literal(format),
  sources: z.record(z.string(), importSchema),
});

export type RememberedOptions = z.infer<typeof optionsSchema>;

/** What one source gave when it was last imported. */
export type LastImport = z.infer<typeof importSchema>;

export interface ImportRecord {
  /** By the name of the file or the database. A spec may draw on several sources. */
  readonly sources: Readonly<Record<string, LastImport>>;
  /** The comments that the importer wrote. */
  readonly comments: readonly string[];
}

export function recordFileOf(specFile: string): string {
  return `${specFile}.imported`;
}

/** Returns undefined if the spec has no record. */
export function readRecord(specFile: string, sources: Sources): ImportRecord | undefined {
  const file = recordFileOf(specFile);
  const name = code(basename(file));
  const bytes = sources.read(file, maxBytes);
  if (!(bytes instanceof Uint8Array)) {
    if (bytes === missingFile) return undefined;
    throw new CannotRunError(`${name} ${bytes.reason}`);
  }
  const text = new YamlText(decode(bytes).text);
  if (Number(valueIn(text.value, "format")) > format)
    throw new CannotRunError(`${name} was written by a later mcpgen`, "upgrade mcpgen");
  const { data } = recordSchema.safeParse(text.value);
  if (!data)
    throw new CannotRunError(
      `${name} is damaged`,
      "restore it from version control, or delete it, and `import --update` writes a new one",
    );
  return { sources: data.sources, comments: text.marks.map((it) => it.text) };
}

export function printRecord(sources: ImportRecord["sources"]): string {
  return [
    "# What `mcpgen import` last gave. `import --update` tells your edits from the source's changes",
    "# by it, so commit it with the spec. A value that starts with ~ is a digest.",
    printMapping({ format, sources }),
  ].join("\n");
}
