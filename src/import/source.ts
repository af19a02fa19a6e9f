import { basename, extname, resolve } from "node:path";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { enginesTaking, titlesOf } from "../engines/keys.js";
import { engineOfUrl, urlEngines } from "../engines/locations.js";
import { asciiSnakeCase } from "../naming/words.js";
import { joinList } from "../runtime/text/wording.js";
import type { Sources } from "../spec/sources.js";
import type { Draft, ImportRequest } from "./draft.js";

/** What the user has asked to import. */
export interface Source {
  readonly kind: "database" | "data" | "openapi";
  /** An absolute path, or a URL. */
  readonly location: string;
  /** A server name derived from the source. */
  readonly name: string;
}

const documentExtensions = [".json", ".yaml", ".yml"];
const tableExtensions = [".csv", ".tsv", ".jsonl", ".ndjson", ".xlsx"];

/** No message repeats a URL, which may hold a password. */
export async function identifySource(
  given: string,
  cwd: string,
  sources: Sources,
): Promise<Source> {
  const [, scheme] = /^([a-z][\w+.-]+):\/\//i.exec(given) ?? [];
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
  const probe = sources.read(location, 0);
  if (!(probe instanceof Uint8Array) && probe.code !== "too-large")
    throw new CannotRunError(`${given || "the source"} ${probe.reason}`);
  const extension = extname(location).toLowerCase();
  const name = nameFrom(basename(location, extname(location)));
  if (!documentExtensions.includes(extension))
    return { kind: tableExtensions.includes(extension) ? "data" : "database", location, name };
  const { isOpenApi } = await import("./openapi/document.js");
  return { kind: isOpenApi({ source: location, sources }) ? "openapi" : "data", location, name };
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
  const hasSchemas = engineOfUrl(request.source)?.defaultSchema !== undefined;
  if (request.schema !== undefined && !hasSchemas)
    throw new CannotRunError(`\`--schema\` is for ${titlesOf(enginesTaking("schema"))}`);
  if (kind === "openapi" && (request.tools ?? "typed") !== "typed")
    throw new CannotRunError("an API has no entities to query", "leave out `--tools`");
  if (kind === "database") return (await import("./database/database.js")).importDatabase(request);
  if (kind === "data") return (await import("./data/data.js")).importData(request);
  return (await import("./openapi/openapi.js")).importOpenApi(request);
}
