import { basename, dirname, extname, resolve } from "node:path";
import { unescape } from "node:querystring";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { enginesTaking, titlesOf } from "../engines/keys.js";
import { engineOfUrl, urlEngines } from "../engines/locations.js";
import { asciiSnakeCase } from "../naming/words.js";
import { joinList } from "../runtime/text/wording.js";
import type { Sources } from "../spec/sources.js";
import type { Draft, ImportRequest } from "./draft.js";

/** What the user has asked to import. */
export interface Source {
  readonly kind: "database" | "data" | "openapi" | "prisma";
  /** An absolute path, or a URL. */
  readonly location: string;
  /** A server name derived from the source. */
  readonly name: string;
}

const documentExtensions = [".json", ".yaml", ".yml"];
const tableExtensions = [
  ".csv",
  ".tsv",
  ".jsonl",
  ".ndjson",
  ".xlsx",
  ".xlsm",
  ".xls",
  ".xlsb",
  ".ods",
  ".numbers",
];

/** No message repeats a URL, which may hold a password. */
export async function identifySource(
  given: string,
  cwd: string,
  sources: Sources,
): Promise<Source> {
  const [, scheme] = /^([a-z][\w+.-]+):\/\//i.exec(given) ?? [];
  // A driver or a version may follow the name, as in `sqlite+aiosqlite:` and `sqlite3:`.
  const [, engineName] = /^([a-z]+)\d?(?:\+\w+)?:/.exec(given.toLowerCase()) ?? [];
  if (enginesTaking("path").some(({ name }) => name === engineName))
    return fileOfUrl(given, cwd, sources);
  if (scheme !== undefined) {
    if (engineOfUrl(given))
      return {
        kind: "database",
        location: given,
        name: nameFrom(/\/([^/@:]*)$/.exec(given.replace(/\?.*|^\w+:\/\//g, ""))?.[1] ?? ""),
      };
    const prefixes = urlEngines.map(({ schemes }) => `${schemes[0]}://`);
    const hint = /^https?$/i.test(scheme)
      ? "download the document, and give its path"
      : `give a file's path, or a ${joinList(prefixes, "or")} URL`;
    throw new CannotRunError(`a ${scheme}:// URL cannot be imported`, hint);
  }
  if (/\bpassword=|@.*:\d/.test(given)) {
    const forms = urlEngines.map(
      ({ engine, schemes }) => `${engine.title}'s as ${schemes[0]}://user@host/database`,
    );
    throw new CannotRunError(
      "the source is neither a file nor a URL",
      `write ${joinList(forms, "and")}`,
    );
  }
  const location = resolve(cwd, given);
  const extension = extname(location).toLowerCase();
  // An empty argument is an unset variable, and not the working directory.
  const isFolder = given !== "" && isSchemaFolder(location, sources);
  if (!isFolder) requireFile(given, location, sources);
  if (isFolder || extension === ".prisma")
    return { kind: "prisma", location, name: nameFrom(projectNameOf(location)) };
  const name = fileNameOf(location);
  if (!documentExtensions.includes(extension))
    return { kind: tableExtensions.includes(extension) ? "data" : "database", location, name };
  const { isOpenApi } = await import("./openapi/document.js");
  return { kind: isOpenApi({ source: location, sources }) ? "openapi" : "data", location, name };
}

/** Returns why there is no file to read, if there is none. */
function problemOf(location: string, sources: Sources): string | undefined {
  const probe = sources.read(location, 0);
  return probe instanceof Uint8Array || probe.code === "too-large" ? undefined : probe.reason;
}

function requireFile(given: string, location: string, sources: Sources): void {
  const problem = problemOf(location, sources);
  if (problem !== undefined) throw new CannotRunError(`${given || "the source"} ${problem}`);
}

function isSchemaFolder(location: string, sources: Sources): boolean {
  const isFile = problemOf(location, sources) === undefined;
  return !isFile && sources.glob("**/*.prisma", location).length > 0;
}

/**
 * In `sqlite:///app.db`, SQLAlchemy and Django mean a relative path, and other tools an absolute one.
 * So the file that exists decides.
 */
function fileOfUrl(url: string, cwd: string, sources: Sources): Source {
  const path = unescape(url.replace(/^[^:]+:(?:\/\/)?|\?.*/gs, ""));
  const readings = [...new Set([resolve(cwd, path.replace(/^\//, "")), resolve(cwd, path)])];
  const [location, other] = readings.filter((it) => problemOf(it, sources) === undefined);
  if (location === undefined)
    throw new CannotRunError(`there is no database file at ${joinList(readings, "or")}`);
  if (other !== undefined)
    throw new CannotRunError(`the URL could mean ${location} or ${other}`, "give the file's path");
  return { kind: "database", location, name: fileNameOf(location) };
}

/** Nearly every schema is `prisma/schema.prisma`, so the first other name on its path is used. */
function projectNameOf(location: string): string {
  const name = basename(location).replace(/\.prisma$/i, "");
  return /^(?:schema|prisma|src)$/i.test(name) ? projectNameOf(dirname(location)) : name;
}

function fileNameOf(location: string): string {
  return nameFrom(basename(location, extname(location)));
}

function nameFrom(text: string): string {
  return (
    asciiSnakeCase(text)
      .replace(/^[^a-z]+/, "")
      .replaceAll("_", "-")
      .slice(0, 64) || "data"
  );
}

/** Each importer loads only when it is needed. */
export async function draftOf(kind: Source["kind"], request: ImportRequest): Promise<Draft> {
  if (kind === "prisma") return (await import("./prisma/prisma.js")).importPrisma(request);
  const hasSchemas = engineOfUrl(request.source)?.defaultSchema !== undefined;
  if (request.schema !== undefined && !hasSchemas)
    throw new CannotRunError(`\`--schema\` is for ${titlesOf(enginesTaking("schema"))}`);
  if (kind === "openapi" && (request.tools ?? "typed") !== "typed")
    throw new CannotRunError("an API has no entities to query", "leave out `--tools`");
  if (kind === "database") return (await import("./database/database.js")).importDatabase(request);
  if (kind === "data") return (await import("./data/data.js")).importData(request);
  return (await import("./openapi/openapi.js")).importOpenApi(request);
}
