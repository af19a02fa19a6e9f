import { format } from "oxfmt";
import { printStructure, type StatementStructures } from "ts-morph";
import { memoize } from "./memoize.js";
import { keepLinesMarker } from "./text.js";

/** Statements without blank lines between them. */
export type StatementGroup = readonly (StatementStructures | string)[];

interface UnformattedFile {
  readonly path: string;
  readonly paragraphs: readonly StatementGroup[];
}

/** Returns a file's formatted text. */
export const printFile = memoize(async ({ path, paragraphs }: UnformattedFile) => {
  const texts = paragraphs.map((statements) =>
    statements.map((it) => (typeof it === "string" ? it : printStructure(it).trim())).join("\n"),
  );
  const { code, errors } = await format(path, texts.join("\n\n"), { printWidth: 100 });
  if (errors.length > 0) throw new Error(`${path} is not valid TypeScript: ${errors[0]?.message}`);
  return code.replace(new RegExp(`^ *${keepLinesMarker}\\n`, "gm"), "");
});
