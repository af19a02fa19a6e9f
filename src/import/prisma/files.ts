import { dirname, resolve, sep } from "node:path";
import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { portablePath } from "../../diagnostics/paths.js";
import { decode, encodingAdvice } from "../../runtime/data/decode.js";
import type { Sources } from "../../spec/sources.js";
import { parseSchemaFile } from "./parser.js";
import { type Block, fail } from "./syntax.js";

const maxBytes = 10 * 2 ** 20;

/** Returns the blocks of a file, or of all the schema files under a folder. */
export function readBlocks(source: string, sources: Sources): Block[] {
  const found = /\.prisma$/i.test(source) ? [] : sources.glob("**/*.prisma", source);
  const blocks = (found.length > 0 ? found : [source]).flatMap((it) => blocksIn(it, sources));
  // A generated client holds a copy of the schema, whose own `output` then points elsewhere.
  const outputs = blocks.flatMap(({ kind, settings, place }) => {
    const output = kind === "generator" ? settings.get("output") : undefined;
    const folder = output && resolve(dirname(place.file.path), output.text) + sep;
    return folder === undefined || place.file.path.startsWith(folder) ? [] : [folder];
  });
  return blocks.filter(({ place }) => !outputs.some((it) => place.file.path.startsWith(it)));
}

function blocksIn(path: string, sources: Sources): Block[] {
  const bytes = sources.read(path, maxBytes);
  if (!(bytes instanceof Uint8Array))
    throw new CannotRunError(`${portablePath(process.cwd(), path)} ${bytes.reason}`);
  const { text, invalidAt } = decode(bytes);
  const file = { path, text };
  if (invalidAt !== undefined) fail({ file, offset: invalidAt }, encodingAdvice);
  return parseSchemaFile(file);
}
