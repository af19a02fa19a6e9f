import { format } from "oxfmt";
import { printStructure, type StatementStructures } from "ts-morph";
import { remembered } from "./remembered.js";
import { keepLines } from "./text.js";

/** Statements without blank lines between them. */
export type Paragraph = readonly (StatementStructures | string)[];

interface Draft {
  readonly path: string;
  readonly paragraphs: readonly Paragraph[];
}

/** A file's formatted text. */
export const printed = remembered(async ({ path, paragraphs }: Draft) => {
  const texts = paragraphs.map((statements) =>
    statements.map((it) => (typeof it === "string" ? it : printStructure(it).trim())).join("\n"),
  );
  const { code, errors } = await format(path, texts.join("\n\n"), { printWidth: 100 });
  if (errors.length > 0) throw new Error(`${path} is not valid TypeScript: ${errors[0]?.message}`);
  return code.replace(new RegExp(`^ *${keepLines}\\n`, "gm"), "");
});
