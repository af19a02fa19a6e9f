import { tokensOf, unquote } from "../../../database/catalog/expressions.js";
import { syntax } from "./syntax.js";
import { fold, type TableRow } from "./table.js";

/** The endings of the internal tables of sqlite-vec, sqlite-vss, spellfix, FTS and R-tree. */
const knownEndings =
  /^(?:info|chunks|rowids|auxiliary|(?:vector_chunks|metadatachunks|metadatatext)\d+|index|data|vocab|idx|config|content|docsize|segments|segdir|stat|node|parent|rowid)$/;

const knownModules = ["vec0", "vss0", "spellfix1"];

/**
 * Returns the tables in which a virtual table keeps its data. SQLite knows them only while the module
 * is loaded. `tables` is in the order of their creation.
 */
export function shadowsOf(
  virtual: TableRow,
  tables: readonly TableRow[],
  loaded: readonly string[],
): TableRow[] {
  const words = tokensOf(virtual.sql, syntax).map(([text]) => fold(text));
  const module = unquote(words[words.indexOf("using") + 1] ?? "");
  if (loaded.includes(module)) return [];
  const prefix = `${fold(virtual.name)}_`;
  const isNamedLikeOne = ({ name, type }: TableRow) =>
    type === "table" && fold(name).startsWith(prefix);
  // Any module makes its tables along with the virtual one, and quotes their names.
  const later = tables.slice(tables.indexOf(virtual) + 1);
  const end = later.findIndex((it) => !isNamedLikeOne(it) || !/^create table ["']/i.test(it.sql));
  const madeWithIt = knownModules.includes(module) ? [] : later.slice(0, end < 0 ? undefined : end);
  return tables.filter(
    (it) =>
      madeWithIt.includes(it) ||
      (isNamedLikeOne(it) && knownEndings.test(fold(it.name).slice(prefix.length))),
  );
}
